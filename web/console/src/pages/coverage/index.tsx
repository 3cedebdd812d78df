import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { NotFound } from '../../app/View';
import { Page, Tabs } from '../../ui';
import { Pushes } from '../evidence/Pushes';
import { Share } from '../proofs/Share';
import { Failures } from './Failures';
import { Matrix } from './Matrix';

const tabs = [
  { id: '', label: 'By requirement', href: '/coverage', View: Matrix },
  { id: 'failures', label: 'Recent failures', href: '/coverage/failures', View: Failures },
  { id: 'ci', label: 'Evidence from CI', href: '/coverage/ci', View: Pushes },
];

export default function Coverage(): ReactNode {
  const [path] = useLocation();
  const current = tabs.find(({ id }) => id === (path.split('/')[2] ?? ''));
  if (!current) return <NotFound />;
  return (
    <Page title="Coverage" lead="What the last runs proved of each requirement, at the versions that are in force." actions={<Share kind="coverage" />}>
      <Tabs label="Coverage" tabs={tabs} current={current.id} />
      <current.View />
    </Page>
  );
}
