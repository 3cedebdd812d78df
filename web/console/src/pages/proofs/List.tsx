import { BadgeCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must, type Schemas } from '../../api/client';
import { pageSize, usePaged } from '../../api/paged';
import { Badge, ButtonLink, Card, Confirm, count, Empty, Loaded, More, Page, Table, Time, words, type Column } from '../../ui';

export type ProofLink = Schemas['ProofLink'];

export const nameOf = ({ kind, subject }: ProofLink): string => `Proof of ${kind === 'requirement' ? subject : kind === 'run' ? 'a run' : 'the coverage'}`;

export function StateBadge({ link: { state } }: { link: ProofLink }): ReactNode {
  return <Badge tone={state === 'open' ? 'good' : 'neutral'}>{words(state)}</Badge>;
}

export function Revoke({ link: { id, state }, small }: { link: ProofLink; small?: boolean }): ReactNode {
  return (
    state === 'open' && (
      <Confirm small={small} tone="danger" label="Revoke" aria-label={`Revoke ${id}`} title="Revoke this link?" action={() => must(api.DELETE('/api/proofs/{id}', { params: { path: { id } } }))}>
        It stops working at once, for everybody. Files that its readers have kept still verify.
      </Confirm>
    )
  );
}

const columns: Column<ProofLink>[] = [
  { header: 'Proof', cell: (link) => <><Link className="link" href={`/proofs/${link.id}`}>{nameOf(link)}</Link><code className="block text-soft">{link.kind === 'run' ? link.subject : link.id}</code></> },
  { header: 'State', cell: (link) => <StateBadge link={link} /> },
  { header: 'Accepted', cell: ({ acceptances }) => (acceptances ? count(acceptances, 'time') : <span className="text-soft">No</span>) },
  { header: 'Shared', cell: ({ created, created_by }) => <>By {created_by}, <Time at={created} /></> },
  { header: 'Ends', cell: ({ expires, revoked }) => <Time at={revoked ?? expires} /> },
  { header: 'Actions', bare: true, right: true, cell: (link) => link.state === 'open' && <Revoke small link={link} /> },
];

export function List(): ReactNode {
  const links = usePaged<ProofLink>(['proofs'], (last) => must(api.GET('/api/proofs', { params: { query: { limit: pageSize, before: last?.id } } })));
  const empty = <Empty icon={BadgeCheck} title="Nothing has been shared" actions={<ButtonLink href="/coverage">Open Coverage</ButtonLink>}>Choose Share on a run, a requirement or the coverage. You see the page before anybody else can.</Empty>;
  return (
    <Page title="Proof links" lead="Signed pages that anybody with the link can open, accept and keep.">
      <Card flush>
        <Loaded query={links} empty={empty}>{(rows) => <Table label="Proof links" rows={rows} columns={columns} rowKey={({ id }) => id} />}</Loaded>
        <More query={links} />
      </Card>
    </Page>
  );
}
