import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { AnswerView, ButtonLink, Card, Notice, ReportView, Time } from '../../ui';
import { AnalysisView } from '../tests/Analysis';
import { TestOutcome } from '../tests/Outcome';
import { kinds, type Run } from './kinds';
import { Settle } from './Settle';

/** What a run opens on: its answer, why it failed, or that it has none yet. */
export function Outcome({ run, timeline }: { run: Run; timeline: Schemas['Timeline'] | undefined }): ReactNode {
  const { answer } = run;
  if (!answer) {
    const doing = run.wrote === 'no' ? 'No write has left so far.' : 'A write has left for the site.';
    return <Notice tone="info" title={run.status === 'queued' ? 'This run waits for its turn' : 'This run is under way'}>{doing} This page follows it.</Notice>;
  }
  if (run.kind === 'test') return <TestOutcome id={run.id} answer={answer} kept={run.artifacts ?? []} />;
  if (run.kind === 'analysis') return <Card><AnalysisView answer={answer} /></Card>;
  const { settled, report } = answer;
  const actions = (run.status === 'unknown' && run.kind === 'call' && <Settle run={run} lookup={timeline?.lookup ?? false} />)
    || (run.status === 'drift' && <ButtonLink small href="/drift">Open Drift</ButtonLink>)
    || (run.status === 'signin' && <ButtonLink small href="/settings/accounts">Open the accounts</ButtonLink>);
  return (
    <Card>
      {/* The step that failed has the picture, with its target marked. */}
      <AnswerView answer={kinds[run.kind]?.steered ? answer : { ...answer, screenshot: undefined }} linkRun={false} actions={actions} />
      {settled && (
        <p>
          Settled by {settled.lookup ? `a lookup with ${settled.by}` : settled.by}, <Time at={settled.at} exact />
          {settled.note ? <>: <q>{settled.note}</q></> : '.'}
        </p>
      )}
      <ReportView report={report} />
    </Card>
  );
}
