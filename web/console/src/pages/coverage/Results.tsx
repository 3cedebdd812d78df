import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client';
import { Badge, Prose, Time, type Tone } from '../../ui';
import { Named, Refs } from '../requirements/words';

export type Covered = Schemas['ChainCovered'];
type State = Covered['state'] | Schemas['ChainCoveredCase']['state'];
export type Standing = Pick<Covered, 'cases' | 'results' | 'why'> & { state: State };

/** The worst comes first. */
export const states: Record<State, { label: string; tone: Tone }> = {
  failed: { label: 'Failed', tone: 'bad' },
  out_of_date: { label: 'Out of date', tone: 'wary' },
  flaky: { label: 'Flaky', tone: 'wary' },
  incomplete: { label: 'Incomplete run', tone: 'wary' },
  not_approved: { label: 'Not approved', tone: 'neutral' },
  no_case: { label: 'No case', tone: 'neutral' },
  no_automation: { label: 'No automation', tone: 'neutral' },
  never_run: { label: 'Never run', tone: 'neutral' },
  skipped: { label: 'Skipped', tone: 'wary' },
  passed: { label: 'Passed', tone: 'good' },
  retired: { label: 'Retired', tone: 'neutral' },
};

export function StateBadge({ state }: { state: State }): ReactNode {
  return <Badge tone={states[state].tone}>{states[state].label}</Badge>;
}

/** Where a result is from, and when. One that a team's CI reported is always said to be. */
export function Source({ result: { source, id, at, ci } }: { result: Schemas['ChainResult'] }): ReactNode {
  return (
    <>
      {source === 'run' ? <Link className="link" href={`/runs/${id}`}>Run by Clickwright</Link> : <Link className="link" href={`/evidence/${id}`}>Reported by CI</Link>}
      <span className="text-soft wrap-anywhere">{[ci?.suite, ci?.project, ci?.branch].map((part) => part && `, ${part}`)}, <Time at={at} /></span>
    </>
  );
}

function Results({ results }: { results: Schemas['ChainResult'][] | null | undefined }): ReactNode {
  return results?.map((result, index) => (
    <div key={index} className="text-[13px] leading-snug">
      <p><b className={`font-medium ${result.state === 'failed' ? 'text-bad' : ''}`}>{states[result.state].label}:</b> <Source result={result} /></p>
      {(result.test || result.message) && <p className="line-clamp-2 text-soft wrap-anywhere">{[result.test, result.state !== 'passed' && result.message].filter(Boolean).join(': ')}</p>}
    </div>
  ));
}

/** A requirement's cases, each with its automation and its last results. */
export function Cases({ covered: { state, cases, results, why } }: { covered: Standing }): ReactNode {
  const row = 'grid items-start gap-x-4 gap-y-1 lg:grid-cols-2';
  return (
    <div className="flex flex-col gap-3">
      {!cases?.length && why && !results?.some((result) => result.state === state) && <p className="text-soft"><Prose>{why}</Prose></p>}
      {cases?.map((each) => (
        <div key={each.key} className={row}>
          <p><Named item={each} /> <StateBadge state={each.state} />{each.automation && <span className="block text-[13px] text-soft">Automated by <Refs refs={[each.automation]} /></span>}</p>
          <div className="flex flex-col gap-1.5 lg:pt-0.5">
            {each.why && !each.results?.some((result) => result.state === each.state) && <p className="text-[13px] leading-snug text-soft"><Prose>{each.why}</Prose></p>}
            <Results results={each.results} />
          </div>
        </div>
      ))}
      {!!results?.length && (
        <div className={row}>
          <p className="text-soft">Tests that name the requirement itself</p>
          <div className="flex flex-col gap-1.5 lg:pt-0.5"><Results results={results} /></div>
        </div>
      )}
    </div>
  );
}
