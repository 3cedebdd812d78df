import { keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { ListChecks, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must } from '../../api/client';
import { pageSize } from '../../api/paged';
import { Actions, Bullets, Button, ButtonLink, Card, count, Empty, Loaded, More, Notice, Prose, Table, TextField, useParam, useSettled } from '../../ui';
import { Named } from '../requirements/words';
import { Cases, StateBadge, states, type Covered } from './Results';

/** A warning that ends in the id of a push leads to it. */
function linked(warning: string): ReactNode {
  const [, text, push] = /^(.*: see )(push_\w+)$/.exec(warning) ?? [];
  return push ? <><Prose>{text}</Prose><Link className="link" href={`/evidence/${push}`}>the push</Link></> : <Prose>{warning}</Prose>;
}

export function Matrix(): ReactNode {
  const [[search, setSearch], [state, setState]] = [useParam('q'), useParam('state')];
  const filter = { q: useSettled(search) || undefined, state: (state as Covered['state']) || undefined };
  const coverage = useInfiniteQuery({
    queryKey: ['coverage', filter],
    refetchInterval: 15_000,
    placeholderData: keepPreviousData,
    initialPageParam: 0,
    queryFn: ({ pageParam }) => must(api.GET('/api/coverage', { params: { query: { ...filter, offset: pageParam, limit: pageSize } } })),
    getNextPageParam: ({ next_offset }) => next_offset,
  });
  return (
    <Loaded query={coverage}>
      {({ pages }) => {
        const { counts = {}, warnings } = pages[0] ?? {};
        const total = Object.values(counts).reduce((sum, n) => sum + n, 0);
        const rows = pages.flatMap(({ requirements }) => requirements ?? []);
        if (total === 0) {
          return <Card flush><Empty icon={ListChecks} title="No requirement yet" actions={<ButtonLink href="/requirements">Open Requirements</ButtonLink>}>Each will be followed here to its cases, their automation and their last runs.</Empty></Card>;
        }
        const choice = (id: string, label: string, n: number): ReactNode => (
          <Button key={id} small tone={id === state ? 'plain' : 'quiet'} aria-pressed={id === state} onClick={() => setState(id)}>{label} <span className="tabular-nums">{n.toLocaleString()}</span></Button>
        );
        return (
          <>
            <Notice tone={counts.passed === total ? 'good' : counts.failed ? 'bad' : 'neutral'} title={`${(counts.passed ?? 0).toLocaleString()} of ${count(total, 'requirement')} passed`} />
            {!!warnings?.length && <Notice tone="wary" title="Something is amiss with the runs of CI"><Bullets items={warnings.map(linked)} /></Notice>}
            <div role="search" className="flex flex-wrap items-end gap-3">
              <TextField type="search" label="Search" placeholder="Words, or a key" value={search} onChange={({ target }) => setSearch(target.value)} className="w-full sm:w-64" />
              <Actions className="gap-1 pb-0.5">{choice('', 'All', total)}{Object.entries(states).map(([id, { label }]) => (!!counts[id] || id === state) && choice(id, label, counts[id] ?? 0))}</Actions>
            </div>
            <Card flush className="[&_td]:align-top md:[&_td:first-child]:w-1/4">
              {rows.length === 0 ? (
                <Empty icon={SearchX} title="No requirement matches" actions={<ButtonLink href="/coverage">Clear the filters</ButtonLink>}>Try fewer words, or another state.</Empty>
              ) : (
                <Table
                  label="Coverage"
                  rows={rows}
                  rowKey={({ key }) => key}
                  columns={[
                    { header: 'Requirement', cell: (row) => <><Named item={row} /><p className="mt-1 max-md:mb-2"><StateBadge state={row.state} /></p></> },
                    { header: 'Its cases and their last results', unlabelled: true, cell: (row) => <Cases covered={row} /> },
                  ]}
                />
              )}
              <More query={coverage} />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
