import { useQuery } from '@tanstack/react-query';
import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must, type Schemas } from '../../api/client';
import { pageSize, usePaged } from '../../api/paged';
import { Badge, Card, count, Empty, FormDialog, Loaded, More, Prose, Reasons, Table, TextArea, Time, type Column } from '../../ui';
import { useGrants } from '../settings/rights';
import { IssuePushToken } from '../settings/Tokens';
import { Counts, suiteName } from './outcomes';

type Push = Schemas['PushEntry'];

const columns: Column<Push>[] = [
  {
    header: 'Push',
    cell: ({ id, suite, branch, commit, shards }) => (
      <>
        <Link className="link wrap-anywhere" href={`/evidence/${id}`}>{suiteName(suite)}</Link>
        <p className="text-[13px] text-soft wrap-anywhere">{[branch, commit?.slice(0, 7), ...(shards ?? []).map(({ index, total }) => `shard ${index} of ${total}`)].filter(Boolean).join(' · ')}</p>
      </>
    ),
  },
  {
    header: 'Tests',
    cell: ({ counts, unlisted, untied }) => (
      <>
        <Counts counts={counts} />
        {!!unlisted && <p className="text-[13px] text-soft">{count(unlisted, 'test')} left out of its list</p>}
        {!!untied && <p className="text-[13px] text-wary">{count(untied, 'marker proves', 'markers prove')} nothing</p>}
      </>
    ),
  },
  { header: 'In coverage', cell: ({ current, gaps, why }) => (!current ? <span className="text-[13px] text-soft"><Prose>{why ?? 'No'}</Prose></span> : gaps?.length ? <Badge tone="wary">Not whole</Badge> : 'Yes') },
  { header: 'Began', cell: ({ started }) => <Time at={started} /> },
];

export function Pushes(): ReactNode {
  const grants = useGrants();
  const pushes = usePaged<Push>(['evidence'], async (last) => (await must(api.GET('/api/evidence', { params: { query: { limit: pageSize, before: last?.id } } }))).pushes ?? [], { refetchInterval: 15_000 });
  const empty = (
    <Empty icon={Workflow} title="Nothing has been pushed">
      <Prose>Put a marker such as `[cw:TC-12@1]` in a test’s title, and have your CI run `clickwright evidence push` on its Playwright or JUnit report.</Prose>
    </Empty>
  );
  return (
    <>
      <Suites />
      <Card flush title="Pushes" lead="What your own CI reported. Clickwright did not see these tests run." actions={grants && <IssuePushToken />}>
        <Loaded query={pushes} empty={empty}>{(rows) => <Table label="Pushes" rows={rows} columns={columns} rowKey={({ id }) => id} />}</Loaded>
        <More query={pushes} />
      </Card>
    </>
  );
}

function Suites(): ReactNode {
  const suites = useQuery({ queryKey: ['suites'], refetchInterval: 15_000, queryFn: async () => (await must(api.GET('/api/suites'))) ?? [] });
  const retire = ({ name, retire: { allowed } }: Schemas['Suite']): ReactNode => allowed && (
    <FormDialog small tone="danger" label="Retire" aria-label={`Retire ${suiteName(name)}`} title={`Retire ${suiteName(name)}?`} submit="Retire it" save={({ note = '' }) => must(api.POST('/api/suites/retire', { body: { suite: name, note } }))}>
      <p>Its last results, failures too, no longer count in the coverage. This is for a suite that your CI no longer runs.</p>
      <TextArea name="note" label="Reason" required maxLength={500} hint="It is kept in the audit log." />
    </FormDialog>
  );
  return (
    <Loaded query={suites}>
      {(rows) => rows.length > 0 && (
        <Card flush title="Suites" lead="The coverage goes by the newest run of each.">
          <Table
            label="Suites"
            rows={rows}
            rowKey={({ name }) => name}
            columns={[
              { header: 'Suite', cell: ({ name }) => <b className="font-semibold wrap-anywhere">{suiteName(name)}</b> },
              { header: 'Newest run', cell: ({ pushes }) => <>{count(pushes?.length ?? 0, 'push', 'pushes')}, <Time at={pushes?.[0]?.started} /></> },
              { header: 'Run is whole', cell: ({ gaps }) => (gaps?.length ? <div className="text-wary"><Reasons items={gaps} /></div> : 'Yes') },
              { header: 'Actions', bare: true, right: true, cell: retire },
            ]}
          />
        </Card>
      )}
    </Loaded>
  );
}
