import { ClipboardList, Plus, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must } from '../../api/client';
import { useMayAll } from '../../api/me';
import { pageSize, usePaged } from '../../api/paged';
import { ButtonLink, Card, Empty, Loaded, More, Page, SelectField, Table, TextField, Time, useParam, useSettled, type Column } from '../../ui';
import { FromTicket } from '../github/FromTicket';
import { kinds, Named, Refs, Status, statuses, type Kind, type Summary } from './words';

const columns: Column<Summary>[] = [
  { header: 'Item', cell: (item) => <Named item={item} /> },
  { header: 'Status', cell: (item) => <Status item={item} /> },
  { header: 'Version', cell: ({ version }) => version },
  { header: 'Hangs on', cell: ({ parents }) => parents && <Refs refs={parents} /> },
  { header: 'Changed', cell: ({ by, at }) => by && <span className="text-soft">By {by}, <Time at={at} /></span> },
];

export function List(): ReactNode {
  const teaches = useMayAll()('teach');
  const [[search, setSearch], [kind, setKind], [status, setStatus]] = [useParam('q'), useParam('kind'), useParam('status')];
  const filter = { q: useSettled(search) || undefined, kind: (kind as Kind) || undefined, status: (status as keyof typeof statuses) || undefined };
  const list = usePaged<Summary>(['chain', 'list', filter], async (_, offset) => (await must(api.GET('/api/chain', { params: { query: { ...filter, offset, limit: pageSize } } }))).items ?? []);
  const add = teaches && <ButtonLink tone="primary" icon={Plus} href="/requirements/new/requirement">Add a requirement</ButtonLink>;
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty icon={SearchX} title="Nothing matches" actions={<ButtonLink href="/requirements">Clear the filters</ButtonLink>}>What is retired or discarded is listed only under that status.</Empty>
  ) : (
    <Empty icon={ClipboardList} title="No requirement yet">A requirement says what an application must do, its test cases say how to check that, and a case’s automation is a Playwright test.</Empty>
  );
  return (
    <Page title="Requirements" lead="With their test cases and automation. Each is drafted by one person and approved by another." actions={<><FromTicket />{add}</>}>
      <div role="search" className="grid grid-cols-2 gap-3 sm:grid-cols-[minmax(0,1fr)_11rem_11rem]">
        <TextField type="search" label="Search" placeholder="Words, or a key such as REQ-3" value={search} onChange={({ target }) => setSearch(target.value)} className="max-sm:col-span-2" />
        <SelectField label="Kind" value={kind} onChange={({ target }) => setKind(target.value)}>
          <option value="">Any</option>
          {Object.entries(kinds).map(([name, { many }]) => <option key={name} value={name}>{many}</option>)}
        </SelectField>
        <SelectField label="Status" value={status} onChange={({ target }) => setStatus(target.value)}>
          <option value="">Any in use</option>
          {Object.entries(statuses).map(([name, { label }]) => <option key={name} value={name}>{label}</option>)}
        </SelectField>
      </div>
      <Card flush>
        <Loaded query={list} empty={empty}>{(rows) => <Table label="Requirements, cases and automation" rows={rows} columns={columns} rowKey={({ key }) => key} />}</Loaded>
        <More query={list} />
      </Card>
    </Page>
  );
}
