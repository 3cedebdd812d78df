import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useMay, useMayAll } from '../../api/me';
import { NotFound } from '../../app/View';
import { ButtonLink, Loaded, Page, Tabs, useParam } from '../../ui';
import { NoRight } from '../live/Start';
import { useRun } from '../live/useRun';
import { useTestCode } from './data';
import { Imported } from './Imported';
import { RunFile } from './RunFile';
import { Write } from './Write';

export default function Tests(): ReactNode {
  const [may, mayAll] = [useMay(), useMayAll()];
  const [path] = useLocation();
  const tabs = [
    { id: '', label: 'Write from a sentence', View: WriteFrom },
    { id: 'run', label: 'Check and run a file', View: RunFrom },
    ...(mayAll('teach') ? [{ id: 'imported', label: 'From visitors', View: Imported }] : []),
  ].map((tab) => ({ ...tab, href: `/tests${tab.id && `/${tab.id}`}` }));
  const current = tabs.find(({ id }) => id === (path.split('/')[2] ?? ''));
  if (!current) return <NotFound />;
  return (
    <Page title="Tests" lead="Playwright tests, run by the real runner behind the guard." actions={<ButtonLink href="/runs?kind=test">Past runs</ButtonLink>}>
      {may('teach') ? <><Tabs label="Tests" tabs={tabs} current={current.id} /><current.View /></> : <NoRight />}
    </Page>
  );
}

/** With ?from=RUN, a form opens with what that run was given. */
function WriteFrom(): ReactNode {
  const from = useParam('from')[0] || undefined;
  const run = useRun(from);
  return from ? <Loaded query={run}>{(was) => <Write was={was} />}</Loaded> : <Write />;
}

function RunFrom(): ReactNode {
  const from = useParam('from')[0] || undefined;
  const [run, code] = [useRun(from), useTestCode(from)];
  return from ? <Loaded query={run}>{(was) => <Loaded query={code}>{(text) => <RunFile was={was} given={text} />}</Loaded>}</Loaded> : <RunFile />;
}
