import { Play, SearchCheck } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { useOnce } from '../../api/once';
import { streamed, usePlay } from '../../api/play';
import { Actions, Button, Card, count, EventLog, Failure, Form, Listing, Notice, Prose } from '../../ui';
import { CodeField } from './CodeField';
import { testFile, useRunner } from './data';
import { Missing } from './Missing';
import { Result } from './Result';
import { TargetFields, targetOf, targetOfRun, writesOfARun } from './Target';

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

export function RunFile({ was, given = '' }: { was?: Schemas['Run']; given?: string }): ReactNode {
  const [code, setCode] = useState(given);
  const form = useRef<HTMLFormElement>(null);
  const runner = useRunner().data;
  const running = usePlay();
  const [ran, setRan] = useState('');
  const checking = useOnce({
    mutationFn: async (text: string) => {
      const { url, hosts } = targetOf(Object.fromEntries(new FormData(form.current ?? undefined)) as Record<string, string>);
      const host = URL.parse(url)?.host;
      return { code: text, ...(await must(api.POST('/api/tests/check', { body: { code: text, hosts: host ? [host, ...hosts] : hosts } }))) };
    },
  });
  const check = (): void => {
    running.reset();
    checking.mutate(code);
  };
  const run = (values: Record<string, string>): void => {
    if (running.busy || checking.isPending) return;
    checking.reset();
    setRan(code);
    void running.start(() => api.POST('/api/tests/run', { body: { ...targetOf(values), code }, ...streamed }));
  };
  const { answer } = running;
  const broken = answer?.status === 'invalid' && answer.problems?.filter(({ line }) => line);
  return (
    <>
      <Missing />
      {was && was.wrote !== 'no' && <Notice tone="wary" title={`The run that this is from ${was.wrote === 'yes' ? 'has' : 'may have'} changed the site`}>Another run writes again, as far as you allow it to.</Notice>}
      <Card title="Check and run a file" lead="A test is held to the rules first: no focused or skipped test, no fixed sleep, no credential, no other site, and an assertion that can fail.">
        <Form ref={form} onSubmit={run} onChange={() => checking.isSuccess && checking.reset()}>
          <CodeField code={code} onChange={setCode} />
          <TargetFields was={targetOfRun(was)} writes={writesOfARun} />
          <Actions>
            <Button icon={SearchCheck} busy={checking.isPending} disabled={!code.trim() || running.busy} onClick={check}>Check only</Button>
            <Button type="submit" tone="primary" icon={Play} busy={running.busy} disabled={runner?.ready === false}>Run once</Button>
            <span className="text-[13px] text-soft">A run works on the real site.</span>
          </Actions>
        </Form>
      </Card>
      <Failure error={checking.error} title="It could not be checked" />
      {checking.data?.code === code && <div ref={reveal}><Findings code={code} findings={checking.data.findings ?? []} /></div>}
      {running.busy && <div ref={reveal}><Card title="Running"><EventLog events={running.events} busy /></Card></div>}
      {answer && (
        <div ref={reveal}>
          {broken && broken.length > 0 ? <Findings code={ran} findings={broken} unrun /> : <Card><Result answer={answer} code={ran} runId={answer.run_id} linkRun /></Card>}
        </div>
      )}
    </>
  );
}

function Findings({ code, findings, unrun }: { code: string; findings: { line?: number; message: string }[]; unrun?: boolean }): ReactNode {
  if (findings.length === 0) return <Notice tone="good" title="It keeps the rules">It has not been run.</Notice>;
  return (
    <Card>
      <Notice tone="bad" title={`${unrun ? 'It was not run, as it' : 'It'} breaks the rules in ${count(findings.length, 'place')}`}>
        <ul aria-label="Findings">{findings.map(({ line, message }, index) => <li key={index}>{!!line && <b className="font-semibold">Line {line}: </b>}<Prose asIs>{message}</Prose></li>)}</ul>
      </Notice>
      <Listing name={testFile} marked={findings.map(({ line }) => line ?? 0)}>{code}</Listing>
    </Card>
  );
}
