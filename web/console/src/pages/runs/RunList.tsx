import { History, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { api, must } from '../../api/client';
import { pageSize, usePaged } from '../../api/paged';
import { ButtonLink, Card, duration, Empty, Loaded, More, Page, StatusBadge, Table, Time, type Column } from '../../ui';
import { Filters } from './Filters';
import { connectorOf, kindOf, type Run } from './kinds';

const wrote: Record<string, ReactNode> = { yes: 'Yes', no: <span className="text-soft">No</span>, maybe: <b className="font-medium text-wary">Maybe</b> };

const nameOf = (run: Run): string => connectorOf(run) || run.account || kindOf(run);

const columns: Column<Run>[] = [
  {
    header: 'Run',
    cell: (run) => (
      <Link href={`/runs/${run.id}`} className="group block">
        <span className="link group-hover:decoration-accent">{nameOf(run)}</span>{' '}
        <span className="block font-mono text-xs text-soft">{run.id}</span>
      </Link>
    ),
  },
  { header: 'Status', cell: (run) => <StatusBadge status={run.status} kind={run.kind} /> },
  { header: 'Kind', cell: kindOf },
  { header: 'Wrote', cell: (run) => run.answer && wrote[run.wrote] },
  { header: 'Caller', cell: (run) => run.caller },
  { header: 'Started', cell: (run) => <Time at={run.started} /> },
  { header: 'Took', right: true, cell: ({ answer }) => answer?.duration_ms !== undefined && <span className="whitespace-nowrap">{duration(answer.duration_ms)}</span> },
];

/** On a phone a run takes two lines, where the table's row would take eight. */
function Brief({ run }: { run: Run }): ReactNode {
  return (
    <li>
      <Link href={`/runs/${run.id}`} className="block px-4 py-3 outline-offset-[-2px]!">
        <span className="flex items-start justify-between gap-3"><span className="link min-w-0">{nameOf(run)}</span> <StatusBadge status={run.status} kind={run.kind} /></span>
        <span className="text-[13px] text-soft">{kindOf(run)} by {run.caller}, <Time at={run.started} /></span>
      </Link>
    </li>
  );
}

/** When a day begins where the reader is. Text that is no day goes to the server as it is, which says so. */
function midnight(day: string | undefined, later = 0): string | undefined {
  const at = new Date(`${day}T00:00`);
  at.setDate(at.getDate() + later);
  return Number.isNaN(at.getTime()) ? day : at.toISOString();
}

export function RunList(): ReactNode {
  const [params] = useSearchParams();
  const given = (name: string): string | undefined => params.get(name) || undefined;
  const filter = {
    q: given('q'), status: given('status'), kind: given('kind'), connector: given('connector'), caller: given('caller'),
    since: midnight(given('from')), until: midnight(given('to'), 1),
  };
  const runs = usePaged<Run>(['runs', filter], (last) => must(api.GET('/api/runs', { params: { query: { ...filter, limit: pageSize, before: last?.id } } })), { refetchInterval: 5000 });
  const clear = Object.values(filter).some(Boolean) && <ButtonLink href="/runs">Clear the filters</ButtonLink>;
  const empty = clear ? (
    <Empty icon={SearchX} title="No run matches" actions={clear}>Try fewer filters. A key is found only whole, and only while a run holds it: a failure that wrote nothing gives its key up.</Empty>
  ) : (
    <Empty icon={History} title="No runs yet" actions={<ButtonLink href="/connectors">Open Connectors</ButtonLink>}>Every call, lesson and repair will be listed here. Try a connector to make the first.</Empty>
  );
  return (
    <Page title="Runs" lead="Every call, lesson, repair and test, the newest first." actions={runs.data?.length !== 0 && clear}>
      <Filters />
      <Loaded query={runs} empty={<Card flush>{empty}</Card>}>
        {(rows) => (
          <Card flush>
            <div className="max-md:hidden"><Table label="Runs" rows={rows} columns={columns} rowKey={({ id }) => id} /></div>
            <ul aria-label="Runs" className="divide-y md:hidden">{rows.map((run) => <Brief key={run.id} run={run} />)}</ul>
            <More query={runs} />
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
