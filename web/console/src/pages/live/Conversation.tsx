import { useQuery } from '@tanstack/react-query';
import { Plug, SendHorizontal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { api, must, type Schemas } from '../../api/client';
import { useOnce } from '../../api/once';
import { Actions, AnswerView, Button, Card, Checkbox, Dialog, Failure, Form, Loaded, Prose, TextArea, TextField } from '../../ui';
import { ExportRun } from '../connectors/Export';
import { begun } from './begin';
import { sizeOf } from './files';
import { useRun } from './useRun';

/** A task's messages with their answers, and the means to go on. */
export function Conversation({ task, current }: { task: string; current: string }): ReactNode {
  const talk = useQuery({ queryKey: ['task', task], queryFn: () => must(api.GET('/api/tasks/{id}', { params: { path: { id: task } } })) });
  return (
    <Card title="Conversation">
      <Loaded query={talk}>
        {({ turns }) => (
          <>
            {turns?.map((turn) => <Turn key={turn.run_id} turn={turn} current={turn.run_id === current} />)}
            <FollowUp task={task} last={turns?.at(-1)?.run_id} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Turn({ turn, current }: { turn: Schemas['TaskTurn']; current: boolean }): ReactNode {
  const run = useRun(turn.run_id);
  return (
    <>
      <p className="ml-8 self-end rounded-xl rounded-br-sm bg-accent-tint px-3.5 py-2 whitespace-pre-wrap wrap-anywhere"><span className="sr-only">You: </span>{turn.message}</p>
      <Loaded query={run}>
        {({ answer }) =>
          answer && answer.status !== 'ok' ? (
            <AnswerView answer={answer} />
          ) : (
            <div className="mr-8 self-start rounded-xl rounded-bl-sm bg-well px-3.5 py-2">
              <p className="whitespace-pre-wrap wrap-anywhere"><span className="sr-only">The agent: </span>{answer ? String(answer.outputs?.answer ?? '') : 'Working on it…'}</p>
              {answer?.report?.notes?.map((note, index) => <p key={index} className="mt-1 text-[13px] text-wary"><Prose>{note}</Prose></p>)}
              <p className="mt-1 text-[13px] text-soft empty:hidden">
                {answer && (answer.wrote === 'no' ? 'Nothing was changed on the site. ' : 'The site was changed. ')}
                {!current && <Link href={`/live/${turn.run_id}`} className="link">Its activity</Link>}
              </p>
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function FollowUp({ task, last }: { task: string; last?: string }): ReactNode {
  const [, go] = useLocation();
  const [saving, setSaving] = useState(false);
  const run = useRun(last).data;
  const answer = run?.answer;
  const sending = useOnce({
    mutationFn: ({ message = '', allow }: Record<string, string>) =>
      begun(api.POST('/api/tasks/{id}/messages', { params: { path: { id: task } }, body: { message, allow_write: allow === 'on' } })),
    onSuccess: (id) => go(`/live/${id}`),
  });
  if (last && !answer) return null;
  return (
    <>
      <Form className="border-t pt-4" onSubmit={sending.mutate}>
        <TextArea name="message" label="Follow up" rows={2} maxLength={8000} required />
        <Checkbox name="allow" label="Send its changes without asking me" />
        <Failure error={sending.error} />
        <Actions>
          <Button type="submit" tone="primary" icon={SendHorizontal} busy={sending.isPending}>Send</Button>
          {answer?.status === 'ok' && <Button icon={Plug} onClick={() => setSaving(true)}>Save as a connector</Button>}
          {run && <ExportRun run={run} />}
        </Actions>
      </Form>
      {saving && <SaveDialog task={task} onClose={() => setSaving(false)} />}
    </>
  );
}

function SaveDialog({ task, onClose }: { task: string; onClose: () => void }): ReactNode {
  const [, go] = useLocation();
  const saving = useOnce({
    mutationFn: (name: string) => begun(api.POST('/api/tasks/{id}/connector', { params: { path: { id: task } }, body: { operation: name.trim().toLowerCase().replace(/\s+/g, '-') || undefined } })),
    onSuccess: (id) => go(`/live/${id}`),
  });
  return (
    <Dialog title="Save as a connector" onClose={onClose}>
      <p>What the agent last did in the browser becomes a connector, which needs no model. It is rehearsed first, and nothing is sent to the site again.</p>
      <Form onSubmit={({ name = '' }) => saving.mutate(name)}>
        <TextField name="name" label="Name of the task (optional)" placeholder="find-invoices" />
        <Failure error={saving.error} title="It was not saved" />
        <Actions className="justify-end">
          <Button onClick={onClose}>Not now</Button>
          <Button type="submit" tone="primary" busy={saving.isPending}>Save</Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

/** The record of the run, which the run's own page shows. */
const reserved = /^(trajectory\.jsonl$|logs\/|screenshots\/)/;

export function TaskFiles({ task, running }: { task: string; running: boolean }): ReactNode {
  const files = useQuery({
    queryKey: ['task', task, 'files'],
    refetchInterval: running && 3000,
    queryFn: async () => ((await must(api.GET('/api/tasks/{id}/files', { params: { path: { id: task } } }))) ?? []).filter(({ name }) => !reserved.test(name)),
  });
  return (
    <Card title="Files">
      <Loaded query={files} empty={<p className="text-soft">None so far. Ask for a spreadsheet, a report or a download.</p>}>
        {(all) => (
          <ul className="flex flex-col gap-1.5">
            {all.map(({ name, size }) => (
              <li key={name} className="flex justify-between gap-3">
                <a className="link min-w-0 wrap-anywhere" href={`/api/tasks/${task}/file?${new URLSearchParams({ name })}`} download={name.split('/').at(-1)}>{name}</a>
                <span className="whitespace-nowrap text-soft">{sizeOf(size)}</span>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Card>
  );
}
