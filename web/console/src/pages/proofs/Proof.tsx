import { useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must } from '../../api/client';
import { ButtonLink, Card, Facts, Loaded, Page, Time } from '../../ui';
import { nameOf, Revoke, StateBadge } from './List';
import { SnapshotView } from './Snapshot';

export function Proof({ id }: { id: string }): ReactNode {
  const proof = useQuery({ queryKey: ['proofs', id], queryFn: () => must(api.GET('/api/proofs/{id}', { params: { path: { id } } })) });
  const { data } = proof;
  return (
    <Page
      title={data ? nameOf(data) : 'Proof'}
      back={{ href: '/proofs', label: 'Proof links' }}
      badge={data && <StateBadge link={data} />}
      lead={data && <>Shared by {data.created_by}, <Time at={data.created} exact />. Its link is not kept, and cannot be shown again.</>}
      actions={data && <><ButtonLink icon={Download} href={`/api/proofs/${id}/file`} download={`${id}.json`}>Download the signed file</ButtonLink><Revoke link={data} /></>}
    >
      <Loaded query={proof}>
        {({ kind, subject, show, expires, revoked, revoked_by, accepted, snapshot }) => (
          <>
            <div className="grid items-start gap-5 lg:grid-cols-2">
              <Card title="Acceptances" lead="Each shows that somebody who had the link typed that name. Nothing checks who they were.">
                {accepted?.length ? (
                  <ul aria-label="Acceptances" className="flex flex-col gap-3">
                    {accepted.map(({ name, role, remark, at }, index) => (
                      <li key={index} className="wrap-anywhere">
                        <bdi className="font-semibold">{name}</bdi>{role && <>, <bdi>{role}</bdi></>}
                        {remark && <p dir="auto" className="whitespace-pre-wrap">{remark}</p>}
                        <p className="text-[13px] text-soft"><Time at={at} exact /></p>
                      </li>
                    ))}
                  </ul>
                ) : (
                  <p>Nobody has accepted it.</p>
                )}
              </Card>
              <Card title="About this link">
                <Facts
                  facts={[
                    ['Of', <Link className="link wrap-anywhere" href={kind === 'coverage' ? '/coverage' : `/${kind}s/${subject}`}>{subject || 'The coverage'}</Link>],
                    ['Also shows', show.join(', ') || 'No optional part'],
                    ['Expires', !revoked && <Time at={expires} exact />],
                    ['Revoked', revoked && <>By {revoked_by}, <Time at={revoked} exact /></>],
                  ]}
                />
              </Card>
            </div>
            {snapshot && <Card title="What it shows" lead="It does not follow later changes."><SnapshotView snapshot={snapshot} /></Card>}
          </>
        )}
      </Loaded>
    </Page>
  );
}
