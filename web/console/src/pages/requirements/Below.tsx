import { Plus, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { streamed, usePlay } from '../../api/play';
import { Button, ButtonLink, Card } from '../../ui';
import { AnalysisView } from '../tests/Analysis';
import { Automate } from './Model';
import { Named, Status, type Detail } from './words';

/** A requirement's cases, or a case's automation, with the ways to add one. */
export function Below({ item }: { item: Detail }): ReactNode {
  const { key, kind, below } = item;
  const drafting = usePlay();
  const draft = (): void => void drafting.start(() => api.POST('/api/chain/{key}/cases', { params: { path: { key } }, body: {}, ...streamed }));
  const cases = kind === 'requirement';
  const actions = item.actions.edit.allowed && !item.retired && !item.out_of_date?.length && (
    <>
      {cases ? <Button small icon={Sparkles} busy={drafting.busy} onClick={draft}>Have them drafted</Button> : <Automate item={item} />}
      {(cases || !below?.length) && <ButtonLink small icon={Plus} href={`/requirements/new/${cases ? 'case' : 'automation'}?for=${key}`}>{cases ? 'Add a case' : 'Add your own code'}</ButtonLink>}
    </>
  );
  const title = cases ? 'Test cases' : 'Automation';
  return (
    <Card title={title} actions={actions}>
      {drafting.answer && <AnalysisView answer={drafting.answer} />}
      {below?.length ? (
        <ul aria-label={title} className="flex flex-col gap-2">
          {below.map((each) => <li key={each.key} className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1"><Named item={each} /><Status item={each} /></li>)}
        </ul>
      ) : (
        <p className="text-soft">{cases ? 'No case verifies it yet.' : 'It has none yet. A test in your own CI can prove it too, by its marker.'}</p>
      )}
    </Card>
  );
}
