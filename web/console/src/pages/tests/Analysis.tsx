import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Answer, Schemas } from '../../api/client';
import { Badge, Bullets, count, Notice, Prose } from '../../ui';
import { Refs } from '../requirements/words';

type Analysis = Schemas['Analysis'];

const causes: Record<NonNullable<Analysis['cause']>, string> = {
  application: 'The model holds that the application is at fault',
  test: 'The model holds that the test is at fault',
  environment: 'The model holds that the environment is at fault',
  unclear: 'The model cannot tell what is at fault',
};

const flaws: Record<Schemas['Flaw']['kind'], string> = { ambiguous: 'Ambiguous', untestable: 'Untestable', missing_criteria: 'Lacks a criterion', contradictory: 'Contradictory' };

/** What a model made of a requirement, a case or a failure. */
export function AnalysisView({ answer: { status, message, analysis } }: { answer: Answer }): ReactNode {
  if (status !== 'ok' || !analysis) return <Notice tone="bad" title="The model gave no answer"><Prose>{message}</Prose></Notice>;
  const { of, cause, drafts, uncovered } = analysis;
  if (cause) {
    return (
      <Notice tone="info" title={causes[cause]}>
        <div className="flex flex-col gap-1.5">
          <Prose>{analysis.reason}</Prose>
          <Bullets items={analysis.evidence?.map((quote) => <q>{quote}</q>)} />
          <Prose>{analysis.next}</Prose>
          <p className="text-[13px]">This is an opinion, and <Link className="link" href={`/runs/${of}`}>the run</Link> still counts as failed.</p>
        </div>
      </Notice>
    );
  }
  if (analysis.flaws?.length) {
    return (
      <Notice tone="info" title={<>The model found {count(analysis.flaws.length, 'flaw')} in <Refs refs={[of]} /></>}>
        <ul className="mt-1 flex flex-col gap-3">
          {analysis.flaws.map(({ kind, quote, problem, suggestion }, index) => (
            <li key={index}>
              <Badge tone="wary">{flaws[kind]}</Badge> <q className="font-medium wrap-anywhere">{quote}</q>
              <p><Prose>{problem}</Prose></p>
              <p><b className="font-medium">Suggestion:</b> <Prose>{suggestion}</Prose></p>
            </li>
          ))}
        </ul>
      </Notice>
    );
  }
  if (!drafts?.length && !uncovered?.length) return <Notice tone="info" title={<>The model has nothing to add to <Refs refs={[of]} /></>}>It found no flaw, or no case that is lacking. That is an opinion, and no approval.</Notice>;
  return (
    <Notice tone="info" title={drafts?.length ? <>The model drafted <Refs refs={drafts} /> for <Refs refs={[of]} /></> : 'The model drafted nothing'}>
      {!!drafts?.length && <p>A draft counts for nothing until it has been read, submitted and approved.</p>}
      {!!uncovered?.length && <>It names no case for these criteria:<Bullets items={uncovered} /></>}
    </Notice>
  );
}
