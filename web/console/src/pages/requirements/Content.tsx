import type { ReactNode } from 'react';
import { Badge, Bullets, Listing, Outside, Typed } from '../../ui';
import { Refs, type Content } from './words';

const text = (value: string | undefined): ReactNode => value && <Typed>{value}</Typed>;

/** All that is approved, in the order in which it is read. A kind's content has only its own. */
const fields: { name: keyof Content; label: string; show: (content: Content, file: string) => ReactNode }[] = [
  { name: 'title', label: 'Title', show: (c) => text(c.title) },
  { name: 'text', label: 'Requirement', show: (c) => text(c.text) },
  { name: 'criteria', label: 'Acceptance criteria', show: (c) => c.criteria && <Bullets items={c.criteria} /> },
  { name: 'source', label: 'Source', show: (c) => c.source && <Outside href={c.source}>{text(c.source)}</Outside> },
  { name: 'verifies', label: 'Verifies', show: (c) => c.verifies && <Refs refs={c.verifies} /> },
  { name: 'objective', label: 'Objective', show: (c) => text(c.objective) },
  { name: 'preconditions', label: 'Before it begins', show: (c) => c.preconditions && <Bullets items={c.preconditions} /> },
  {
    name: 'steps', label: 'Steps',
    show: (c) => c.steps && (
      <ol className="flex list-decimal flex-col gap-1.5 pl-5">
        {c.steps.map(({ action, expected }, index) => <li key={index}>{text(action)}{expected && <p><b className="font-medium text-accent">Expected:</b> {text(expected)}</p>}</li>)}
      </ol>
    ),
  },
  { name: 'case', label: 'Case', show: (c) => c.case && <Refs refs={[c.case]} /> },
  { name: 'url', label: 'Against', show: (c) => text(c.url) },
  { name: 'hosts', label: 'Other hosts', show: (c) => text(c.hosts?.join(', ')) },
  { name: 'account', label: 'Account', show: (c) => c.account },
  { name: 'max_writes', label: 'Writes allowed', show: (c) => c.code && String(c.max_writes ?? 0) },
  { name: 'code', label: 'Code', show: (c, file) => c.code && <Listing name={file}>{c.code}</Listing> },
];

/** A draft or a version. Given the version `before`, it marks what has changed, with what that was. */
export function ContentView({ id, content, before }: { id: string; content: Content; before?: Content }): ReactNode {
  const file = `${id.toLowerCase()}.spec.ts`;
  return (
    <dl className="flex flex-col gap-3">
      {fields.map(({ name, label, show }) => {
        const changed = before && JSON.stringify(before[name]) !== JSON.stringify(content[name]);
        const shown = show(content, file);
        return (
          (shown || changed) && (
            <div key={name} className={name === 'code' ? 'flex flex-col gap-1' : 'gap-4 sm:grid sm:grid-cols-[9rem_minmax(0,1fr)]'}>
              <dt className="text-soft">{label} {changed && <Badge tone="info">Changed</Badge>}</dt>
              <dd>
                {shown || <span className="text-soft italic">none</span>}
                {changed && (
                  <details className="mt-1">
                    <summary className="text-[13px] text-soft hover:text-ink">As it was</summary>
                    <div className="mt-1 border-l-2 pl-3">{show(before, `old-${file}`) || <span className="text-soft italic">none</span>}</div>
                  </details>
                )}
              </dd>
            </div>
          )
        );
      })}
    </dl>
  );
}
