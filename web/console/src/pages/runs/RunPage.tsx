import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Download, MonitorPlay } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, must } from '../../api/client';
import { useRunEvents } from '../../api/events';
import { useMe } from '../../api/me';
import { ButtonLink, Failure, Loaded, Notice, Page, Prose, StatusBadge, Time } from '../../ui';
import { ExportRun } from '../connectors/Export';
import { Share } from '../proofs/Share';
import { About, Inputs } from './About';
import { Cancel, RunAgain } from './Actions';
import { connectorOf, isCall, kindOf, kinds, type Run } from './kinds';
import { Outcome } from './Outcome';
import { Receipt } from './Receipt';
import { Steps } from './Steps';
import { Transcript } from './Transcript';

const back = { href: '/runs', label: 'Runs' };

export function RunPage({ id }: { id: string }): ReactNode {
  const run = useQuery({
    queryKey: ['run', id],
    queryFn: () => must(api.GET('/api/runs/{id}', { params: { path: { id } } })),
    // Somebody else may approve or settle it, and no event tells of that.
    refetchInterval: ({ state }) => ['queued', 'running', 'held', 'unknown'].includes(state.data?.status ?? '') && 2000,
  });
  return run.data ? <Shown run={run.data} stale={run.error} /> : <Page title="Run" back={back}><Loaded query={run}>{() => null}</Loaded></Page>;
}

function Shown({ run, stale }: { run: Run; stale: Error | null }): ReactNode {
  const [{ id }, me] = [run, useMe()];
  const steered = kinds[run.kind]?.steered;
  const { events, state, error } = useRunEvents(steered || !run.answer ? id : undefined);
  const timeline = useQuery({
    queryKey: ['run', id, 'steps', run.status],
    // A long list has thousands of steps, so they are not read anew at each event.
    refetchInterval: !run.answer && (steered ? false : 500),
    queryFn: () => must(api.GET('/api/runs/{id}/steps', { params: { path: { id } } })),
    placeholderData: keepPreviousData,
  });
  const [tooLate, setTooLate] = useState('');
  const subject = connectorOf(run) || URL.parse(run.answer?.test?.url ?? '')?.host;
  const ended = run.answer && run.status !== 'held' && run.status !== 'queued';
  return (
    <Page
      title={subject ? `${kindOf(run)} of ${subject}` : kindOf(run)}
      back={back}
      badge={<StatusBadge status={run.status} kind={run.kind} />}
      lead={<>By {run.caller}, <Time at={run.started} exact /></>}
      actions={
        <>
          {steered && run.kind !== 'test' && (!run.answer || run.caller === me.name) && <ButtonLink icon={MonitorPlay} tone={run.answer ? 'plain' : 'primary'} href={`/live/${id}`}>{run.answer ? 'Open in Live' : 'Watch live'}</ButtonLink>}
          <Cancel run={run} onTooLate={setTooLate} />
          <RunAgain run={run} />
          <ExportRun run={run} />
          {ended && <Receipt id={id} />}
          {ended && <Share kind="run" subject={id} />}
          <ButtonLink icon={Download} href={`/api/runs/${id}/download`} download>Download</ButtonLink>
        </>
      }
    >
      <Failure title="This may be out of date" error={stale ?? error} />
      {state === 'reconnecting' && !stale && <Notice tone="wary">The connection was lost. This page is reconnecting, and will miss nothing.</Notice>}
      {tooLate && <Notice tone="wary" title="The run was not cancelled in time"><Prose>{tooLate}</Prose></Notice>}
      <Outcome run={run} timeline={timeline.data} />
      {steered ? (
        <Transcript events={events} screens={timeline.data?.screens ?? []} live={!run.answer} test={run.kind === 'test'} />
      ) : (
        run.kind !== 'analysis' && <Loaded query={timeline}>{(data) => <Steps run={run} timeline={data} />}</Loaded>
      )}
      <div className={`grid items-start gap-5 ${isCall(run) && run.answer ? 'lg:grid-cols-2' : ''}`}>
        {isCall(run) && run.answer && <Inputs run={run} />}
        <About run={run} />
      </div>
    </Page>
  );
}
