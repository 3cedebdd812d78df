// A virtual list keeps only the rows in view in the document. Part of a list is no answer, so it is scrolled through.
import { lineage } from './dom';
import { type Column, readRows } from './read';
import { selectAll } from './select';
import { drawn } from './wait';

export interface Swept {
  rows: string[][][];
  /** How many rows the list says that it has beyond those that were seen. */
  missing: number;
}

const scrolls = (el: Element): boolean => el.scrollHeight > el.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(el).overflowY);

/** The element that scrolls the rows, if it has room for many more than there are. */
function viewportOf(rows: Element[], declared: number): Element | undefined {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return undefined;
  const viewport = lineage(first).slice(1).find(scrolls);
  if (declared > rows.length + 1) return viewport ?? document.scrollingElement ?? undefined;
  const span = last.getBoundingClientRect().bottom - first.getBoundingClientRect().top;
  return viewport && span >= viewport.clientHeight * 0.8 && viewport.scrollHeight > span * 1.5 ? viewport : undefined;
}

/** Reads every row of the list. With paged, the count that the list declares is that of all its pages. */
export async function sweep(parts: string[], columns: Column[], paged: boolean): Promise<Swept> {
  let rows = selectAll(parts).found;
  const grid = rows[0]?.closest('[aria-rowcount]');
  // A selector may be meant to take only some of the rows.
  const whole = grid && [...grid.querySelectorAll('tr, [role=row]')].length <= rows.length + 1;
  const declared = whole && !paged ? Number(grid.getAttribute('aria-rowcount')) : 0;
  const viewport = viewportOf(rows, declared);
  if (!viewport) return { rows: readRows(rows, columns), missing: 0 };

  const seen = new Map<number, string[][]>();
  const start = viewport.scrollTop;
  for (let top = 0, reached = -1; viewport.scrollTop !== reached && seen.size <= 50_000; top += viewport.clientHeight * 0.8) {
    if (top > 0) reached = viewport.scrollTop;
    viewport.scrollTo({ top, behavior: 'instant' });
    await drawn();
    rows = selectAll(parts).found;
    const origin = viewport === document.scrollingElement ? 0 : viewport.getBoundingClientRect().top;
    readRows(rows, columns).forEach((values, i) => {
      const row = rows[i];
      if (row) seen.set(Number(row.getAttribute('aria-rowindex')) || Math.round(row.getBoundingClientRect().top - origin + viewport.scrollTop), values);
    });
  }
  viewport.scrollTo({ top: start, behavior: 'instant' });
  // The count may include the header.
  return { rows: [...seen].sort(([a], [b]) => a - b).map(([, values]) => values), missing: Math.max(0, declared - 1 - seen.size) };
}
