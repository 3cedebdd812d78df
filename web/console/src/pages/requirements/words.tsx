import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client';
import { Badge, type Tone } from '../../ui';

export type Detail = Schemas['ChainDetail'];
export type Summary = Schemas['ChainSummary'];
export type Kind = Summary['kind'];
export type Content = Schemas['ChainDraft'] | Schemas['ChainVersion'];

export const kinds: Record<Kind, { one: string; many: string }> = {
  requirement: { one: 'Requirement', many: 'Requirements' },
  case: { one: 'Test case', many: 'Test cases' },
  automation: { one: 'Automation', many: 'Automation' },
};

export const statuses: Record<Summary['status'] | 'out_of_date', { label: string; tone: Tone }> = {
  draft: { label: 'Draft', tone: 'neutral' },
  submitted: { label: 'Waits for review', tone: 'info' },
  sent_back: { label: 'Sent back', tone: 'wary' },
  approved: { label: 'Approved', tone: 'good' },
  out_of_date: { label: 'Out of date', tone: 'wary' },
  retired: { label: 'Retired', tone: 'neutral' },
  discarded: { label: 'Discarded', tone: 'neutral' },
};

export function Status({ item: { status, out_of_date } }: { item: Pick<Summary, 'status' | 'out_of_date'> }): ReactNode {
  const shown = out_of_date?.length ? ([status, 'out_of_date'] as const) : [status];
  return <span className="inline-flex flex-wrap gap-1">{shown.map((name) => <Badge key={name} tone={statuses[name].tone}>{statuses[name].label}</Badge>)}</span>;
}

/** REQ-3 of REQ-3@2. */
export const keyOf = (ref: string): string => ref.replace(/@.*/, '');

/** Links to items, or to their versions. */
export function Refs({ refs }: { refs: string[] | null | undefined }): ReactNode {
  return refs?.map((ref, index) => (
    <Fragment key={ref}>
      {index > 0 && ', '}
      <Link className="link whitespace-nowrap" href={`/requirements/${ref.replace('@', '?version=')}`}>{ref}</Link>
    </Fragment>
  ));
}

/** An item's key and title, as one link. */
export function Named({ item: { key, title } }: { item: { key: string; title: string } }): ReactNode {
  return (
    <Link href={`/requirements/${key}`} className="group">
      <span className="link mr-1 whitespace-nowrap group-hover:decoration-accent">{key}</span> <span className="wrap-anywhere">{title}</span>
    </Link>
  );
}
