import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, must } from '../../api/client';
import { useMay } from '../../api/me';
import { Badge, ButtonLink, Confirm, Loaded, Notice, Page, Tabs, useParam } from '../../ui';
import { Batches } from '../batches/Batches';
import { Activate } from './Changes';
import { useOutline, type Outline } from './data';
import { Edit } from './Edit';
import { ExportTab } from './Export';
import { HealthBadge, useCanary } from './Health';
import { Overview } from './Overview';
import { Schedules } from './Schedules';
import { Steps } from './Steps';
import { Try } from './Try';
import { Versions } from './Versions';

export function Connector({ id, tab }: { id: string; tab: string }): ReactNode {
  const may = useMay();
  const [version] = useParam('version');
  const outline = useOutline(id, version || undefined);
  const canary = useCanary();
  const c = outline.data;
  const active = c?.version === c?.active_version && !c?.draft;
  const tabs = [
    { id: 'overview', label: 'Overview', View: Overview },
    may('rehearse') && !c?.closed && { id: 'try', label: 'Try it', View: Try },
    { id: 'steps', label: 'Steps', View: Steps },
    active && may('teach') && { id: 'edit', label: 'Edit', View: Edit },
    active && { id: 'batches', label: 'Batches', View: Batches },
    active && { id: 'schedules', label: 'Schedules', View: Schedules },
    !c?.draft && { id: 'versions', label: 'Versions', View: Versions },
    !c?.draft && { id: 'export', label: 'Export', View: ExportTab },
  ].filter((entry) => !!entry);
  const View = tabs.find((entry) => entry.id === tab)?.View;
  const href = (name: string): string => `/connectors/${id}${name === 'overview' ? '' : `/${name}`}${active || !version ? '' : `?version=${version}`}`;
  return (
    <Page
      title={id}
      back={{ href: '/connectors', label: 'Connectors' }}
      lead={c?.goal}
      badge={c && <><Badge>{c.draft ? 'Draft' : c.version}</Badge>{active && <HealthBadge health={c.health} />}</>}
      actions={c && <><ButtonLink href={`/runs?connector=${id}`}>Its runs</ButtonLink>{active && canary.button(id)}</>}
    >
      <Loaded query={outline}>
        {(connector) => (
          <>
            {canary.finding}
            {!active && <Inactive connector={connector} />}
            <Tabs label="Connector" current={tab} tabs={tabs.map((entry) => ({ ...entry, href: href(entry.id) }))} />
            {View ? <View connector={connector} /> : <Notice title="This is not available here">Your role or this version has no such view. Choose one of the tabs above.</Notice>}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Inactive({ connector: { id, version, active_version, draft, closed } }: { connector: Outline }): ReactNode {
  const may = useMay();
  const [, go] = useLocation();
  if (!draft) {
    const actions = <><Activate small id={id} version={version} label="Activate" /><ButtonLink small href={`/connectors/${id}`}>Go to {active_version}</ButtonLink></>;
    return <Notice tone="wary" title={`This is version ${version}, and calls use ${active_version}`} actions={actions} />;
  }
  if (closed) {
    return <Notice tone="wary" title="This draft has been completed or replaced" actions={<ButtonLink small href={`/connectors/${id}`}>Go to the connector</ButtonLink>} />;
  }
  const remove = async (): Promise<void> => {
    await must(api.DELETE('/api/drafts/{id}', { params: { path: { id } } }));
    go('/connectors');
  };
  const actions = may('teach') && <Confirm small tone="danger" label="Remove the draft" title="Remove this draft?" action={remove}>Its recording is erased, and the task would have to be taught again.</Confirm>;
  return <Notice tone="info" title="This is a draft" actions={actions}>Its write has never been sent. Rehearse it as often as you like: the first real run completes and publishes it.</Notice>;
}
