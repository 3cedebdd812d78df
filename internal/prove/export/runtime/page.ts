// What runs in the browser. Playwright sends each function there alone, so none may call another.
// A Python export holds the same functions as text.

export type Rectangle = DOMRect;

export type Span = [number, number] | null;

/** What each element shows, a line for each block: a field's value, or else its text or that attribute. One outside the span is left out. */
export function valuesOf(elements: Element[], { attribute, span }: Reading): string[] {
  const walk = (node: Node, shown: boolean): string => {
    if (node instanceof Text) return shown ? node.data.replace(/\s+/g, ' ') : '';
    if (!(node instanceof Element) || node.matches('script, style, noscript, template, select, textarea, svg')) return '';
    const style = getComputedStyle(node);
    if (style.display === 'none') return '';
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = slotted.length ? slotted : [...(node.shadowRoot ?? node).childNodes];
    const inner = children.map((child) => walk(child, style.visibility === 'visible')).join('');
    return node.localName !== 'br' && /^(inline|contents)/.test(style.display) ? inner : `\n${inner}\n`;
  };
  return elements.flatMap((el) => {
    const cell = el.closest('td, th, [role=cell], [role=gridcell], [role=rowheader]')?.getBoundingClientRect();
    if (span && !(cell && cell.left > span[0] && cell.right < span[1])) return [];
    if (attribute) return el.getAttribute(attribute) ?? [];
    if (el instanceof HTMLInputElement && /^(checkbox|radio)$/.test(el.type)) return String(el.checked);
    if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => option.label).join(', ');
    if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return el.value;
    return walk(el, true).replace(/ +/g, ' ').replace(/\s*\n\s*/g, '\n').trim().replace(/\n/g, el.matches('body') ? '\n' : ' ');
  });
}

export interface Reading {
  attribute?: string;
  span?: Span;
}

/** For each element, the left and the right edge of the column that has this header in its table. */
export function columnSpans(elements: Element[], header: string): Span[] {
  const words = (text: string): string => text.replace(/[^\p{L}\p{N}#%]+/gu, ' ').replace(/arrow \w+|sort(ed)? \w*scending/gi, '').trim().toLowerCase();
  const tables = 'table, [role=table], [role=grid], [role=treegrid]';
  const spanIn = (table: Element): Span => {
    // The headers may be in a table of their own, just before this one.
    const outer = table.querySelector('th, thead, [role=columnheader]') ? table : table.parentElement?.parentElement ?? table;
    const cells = [...outer.querySelectorAll('thead td, th, [role=columnheader]')]
      .filter((cell) => cell.checkVisibility() && !cell.closest('tfoot') && (outer !== table || cell.closest(tables) === table));
    const boxes = (text: string): Rectangle[] => cells.filter((cell) => cell instanceof HTMLElement && words(cell.innerText) === words(text)).map((cell) => cell.getBoundingClientRect());
    // The header of a column in a group is its path, such as "Paid / Total".
    const below = (groups: Rectangle[], text: string): Rectangle[] => boxes(text).filter((box) => groups.some((group) => box.top > group.top && box.left > group.left - 8 && box.right < group.right + 8));
    const [top = '', ...lower] = header.split(' / ');
    const [first, ...others] = boxes(header).length ? boxes(header) : lower.reduce(below, boxes(top));
    return first && others.every((box) => Math.abs(box.left - first.left) < 8) ? [first.left - 8, first.right + 8] : null;
  };
  const owners = elements.map((el) => el.closest(tables));
  const spans = new Map([...new Set(owners)].map((table) => [table, table && spanIn(table)]));
  return owners.map((table) => spans.get(table) ?? null);
}

/** Marks the elements that are in their span, and returns how many there are. */
export function markInColumn(elements: Element[], { spans, mark }: Marking): number {
  return elements.filter((el, i) => {
    const [span, cell] = [spans?.[i], el.closest('td, th, [role=cell], [role=gridcell], [role=rowheader]')?.getBoundingClientRect()];
    return el.toggleAttribute(mark, Boolean(span && cell && cell.left > span[0] && cell.right < span[1]));
  }).length;
}

export interface Marking {
  mark: string;
  spans?: Span[];
  value?: string;
}

/** Marks the elements whose row or card shows all of the value, in their span if they have one. Returns how far down the list each is. */
export function markInRow(elements: Element[], { value, spans, mark }: Marking): number[] {
  const tidy = (text: string): string => text.replace(/\s+/g, ' ').trim().toLowerCase();
  const textOf = (node: Node): string => tidy(node instanceof HTMLElement ? node.innerText : node.textContent ?? '');
  const lineage = (el: Element): Element[] => (el.parentElement ? [el, ...lineage(el.parentElement)] : [el]);
  const isCard = (el: Element): boolean => el.matches('li, article, [role=listitem]') || (el.classList.length > 0
    && [...el.parentElement?.children ?? []].some((other) => other !== el && other.localName === el.localName && other.classList[0] === el.classList[0]));
  // A search may stress a part of a value, and Ann Lee in bold is still Ann Leeds.
  const joined = (a: string, b: string): boolean => /[\p{L}\d]$/u.test(a) && /^[\p{L}\d]/u.test(b);
  const isPart = (el: Element): boolean => el.matches('mark, [class*=highlight]')
    || (el.nextSibling instanceof Text && joined(el.textContent ?? '', el.nextSibling.data))
    || (el.previousSibling instanceof Text && joined(el.previousSibling.data, el.textContent ?? ''));
  const pieces = (cell: Element): Node[] => [cell, ...cell.querySelectorAll(':not(option)')]
    .filter((el) => el === cell || (el.checkVisibility() && !isPart(el)))
    .flatMap((el) => (el.querySelector(':scope > :is(mark, em, b, strong)') ? [el] : [el, ...[...el.childNodes].filter((node) => node instanceof Text)]));
  return elements.flatMap((el, i) => {
    const row = el.closest('tr, [role=row]') ?? lineage(el).slice(0, 7).find((each) => isCard(each) && !each.matches('main, body') && textOf(each) !== textOf(el));
    const cells = !row ? [] : !spans ? [row] : [...row.querySelectorAll('td, th, [role=cell], [role=gridcell], [role=rowheader]')].filter((cell) => {
      const [span, box] = [spans[i], cell.getBoundingClientRect()];
      return span && box.left > span[0] && box.right < span[1];
    });
    const shows = el.toggleAttribute(mark, cells.flatMap(pieces).some((piece) => textOf(piece) === tidy(value ?? '')));
    return shows ? lineage(el).reduce((top, each) => top + each.scrollTop, el.getBoundingClientRect().top) : [];
  });
}

/** The index, the text and the distance from the top of each row, in the order in which they are drawn. */
export function glanceAt(rows: Element[]): Line[] {
  const lines = rows.map((row, index) => {
    let top = row.getBoundingClientRect().top;
    for (let outer = row.parentElement; outer; outer = outer.parentElement) top += outer.scrollTop;
    return { index, top, text: (row.textContent ?? '').replace(/\s+/g, ' ').trim() };
  });
  const style = rows[0] && getComputedStyle(rows[0]);
  // Rows that are recycled stand in the document in any order.
  return style && (style.position === 'absolute' || style.transform !== 'none') ? lines.sort((a, b) => a.top - b.top) : lines;
}

export interface Line {
  index: number;
  top: number;
  text: string;
}

/** Scrolls to the first rows, or on to the last that is drawn, or further. Returns whether anything moved. */
export function scrollRows(rows: Element[], rewind: boolean): boolean {
  const topOf = (el: Element): number => el.getBoundingClientRect().top;
  const last = [...rows].sort((a, b) => topOf(a) - topOf(b)).at(-1);
  if (!last) return false;
  const was = topOf(last);
  for (let outer = last.parentElement; outer && (rewind || was - topOf(last) < 1); outer = outer.parentElement) {
    const ahead = was - (outer === document.scrollingElement ? 0 : topOf(outer)) - 80;
    outer.scrollBy({ top: rewind ? -outer.scrollTop : ahead > 1 ? ahead : Math.min(outer.clientHeight, innerHeight) / 2, behavior: 'instant' });
  }
  return Math.abs(topOf(last) - was) >= 1;
}

/** Whether the rows are in a list that draws only those in view, and keeps empty room for the rest. */
export function isVirtual(rows: Element[]): boolean {
  const boxes = rows.map((row) => row.getBoundingClientRect());
  const drawn = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  for (let outer = rows[0]?.parentElement, depth = 0; outer && depth < 7; outer = outer.parentElement, depth++) {
    const sized = [outer, ...outer.children].filter((el) => /(height|padding[\w-]*):\s*[\d.e+]+px/.test(el.getAttribute('style') ?? ''));
    if (sized.length && outer.scrollHeight > drawn + 150 && sized.some((el) => el.getBoundingClientRect().height > 150)) return true;
  }
  return false;
}

/** Whether a pager's control leads anywhere. */
export function isLive(control: Element): boolean {
  const spent = control.closest(':disabled, [aria-disabled=true], [class~=disabled i], [class$="-disabled"], [class*="-disabled "], [class$=Disabled]');
  return !spent || spent.textContent?.trim() !== control.textContent?.trim();
}

/** How the field takes text: in a row of boxes, in an editor that only looks like a field, not at all, or plainly. */
export function fieldKind(target: Element): string {
  const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
  if (el.closest('.CodeMirror, .ace_editor, .monaco-editor') || el.matches('[readonly]')) return 'none';
  return el.matches('input[maxlength="1"]') ? 'boxes' : 'plain';
}

/** The text in each field. */
export function textsIn(targets: Element[]): string[] {
  return targets.map((target) => {
    const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
    return el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el.value : el instanceof HTMLElement ? el.innerText : '';
  });
}

/** Whether each box, switch or toggle button is on: true, false or mixed. */
export function ticksOf(targets: Element[]): string[] {
  return targets.map((target) => {
    const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
    return el instanceof HTMLInputElement ? (el.indeterminate ? 'mixed' : String(el.checked)) : el.ariaChecked ?? el.ariaPressed ?? 'false';
  });
}

/** The label of each option of a select, and whether it is chosen. */
export function optionsOf(target: Element): Choice[] {
  const el = target instanceof HTMLLabelElement ? target.control : target;
  return [...el instanceof HTMLSelectElement ? el.options : []].map((option) => ({ label: option.disabled ? null : option.label, chosen: option.selected }));
}

export interface Choice {
  label: string | null;
  chosen: boolean;
}

/** The label of each radio button or checkbox, and whether it is ticked. */
export function boxesOf(boxes: Element[]): Choice[] {
  return boxes.map((box) => ({
    label: (box instanceof HTMLInputElement && box.labels?.[0]?.textContent) || box.ariaLabel || box.textContent,
    chosen: box.matches(':checked, [aria-checked=true]'),
  }));
}

/** Resolves once the page has been drawn that many times. */
export async function nextFrames(count: number): Promise<void> {
  for (let i = 0; i < count; i++) await new Promise((resolve) => requestAnimationFrame(resolve));
}

/** Notes when each short timer is due that the page sets as it loads. The timers themselves are as they were. */
export function noteTimers(): void {
  const timer = window.setTimeout;
  const isLoading = (): boolean => performance.getEntriesByType('navigation').some((load) => load.duration === 0);
  const noting = (work: TimerHandler, delay = 0, ...rest: unknown[]): number => {
    if (delay > 0 && delay <= 2000 && isLoading()) performance.mark('timer due', { startTime: performance.now() + Number(delay) });
    return timer(work, delay, ...rest);
  };
  Object.assign(window, { setTimeout: noting });
}

/** Whether the timers that were noted are past. */
export function timersHaveRun(): boolean {
  return performance.getEntriesByName('timer due').every((due) => due.startTime < performance.now());
}
