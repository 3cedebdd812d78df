import { Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api } from '../../api/client';
import { useMayAll } from '../../api/me';
import { streamed, usePlay } from '../../api/play';
import { Actions, Button, Card, count, Dialog, EventLog, Facts } from '../../ui';
import { Missing } from '../tests/Missing';
import { Result } from '../tests/Result';
import type { Content, Detail } from './words';

interface Choice {
  name: string;
  content: Content;
}

/** Runs an automation. It sends the code and the allowance that were confirmed, which no edit meanwhile can change. */
export function RunIt({ item: { draft, approved, retired } }: { item: Detail }): ReactNode {
  const teaches = useMayAll()('teach');
  const [asked, setAsked] = useState<Choice>();
  const [ran, setRan] = useState<Choice>();
  const running = usePlay();
  const run = (choice: Choice): void => {
    const { code = '', url = '', account, hosts, max_writes } = choice.content;
    setAsked(undefined);
    setRan(choice);
    void running.start(() => api.POST('/api/tests/run', { body: { code, url, account, hosts, max_writes }, ...streamed }));
  };
  const offer = (name: string, content: Content): ReactNode => <Button small icon={Play} busy={running.busy} onClick={() => setAsked({ name, content })}>Run {name}</Button>;
  if (!teaches) return null;
  const writes = asked?.content.max_writes ?? 0;
  return (
    <Card title="Run it" lead={ran && `This run is of ${ran.name}${ran.content.digest === draft?.digest || ran.content.digest === approved?.digest ? '' : ', which has changed since'}.`} actions={<>{draft && offer('the draft', draft)}{approved && !retired && offer('the approved code', approved)}</>}>
      <Missing />
      {running.busy ? (
        <EventLog events={running.events} busy />
      ) : running.answer ? (
        <Result answer={running.answer} runId={running.answer.run_id} linkRun />
      ) : (
        <p className="text-soft">A draft can be approved only once exactly its code has passed. The coverage shows the last run of the approved code.</p>
      )}
      {asked && (
        <Dialog title={`Run ${asked.name}?`} onClose={() => setAsked(undefined)}>
          <Facts facts={[['Against', <span className="wrap-anywhere">{asked.content.url}</span>], ['Account', asked.content.account], ['Writes', writes ? `Up to ${count(writes, 'write')}, which Clickwright cannot undo` : 'None is let through']]} />
          <Actions className="justify-end">
            <Button data-autofocus onClick={() => setAsked(undefined)}>Not now</Button>
            <Button tone="primary" onClick={() => run(asked)}>Run once</Button>
          </Actions>
        </Dialog>
      )}
    </Card>
  );
}
