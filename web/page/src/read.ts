// Outputs, and the page as it is shown.
import { childrenOf, collapse, isBox, isField, textOf } from './dom';
import { cellsOf, columnOf, columnsOf, headersOf } from './rows';
import { selectAll } from './select';

export function valueOf(el: Element, attribute: string): string | null {
  if (attribute) return el.getAttribute(attribute);
  if (isBox(el)) return String(el.checked);
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map((option) => collapse(option.label)).join(', ');
  return isField(el) ? el.value : textOf(el);
}

export interface Column {
  header: string;
  parts: string[] | null;
}

/** For each row and column, every value that was found: one is right. */
export function readRows(rows: Element[], columns: Column[]): string[][][] {
  const headers = new Map<Element | null, string[]>();
  return rows.map((row) => columns.map(({ header, parts }) => {
    let roots = [row];
    if (header) {
      const known = headers.get(row.parentElement) ?? headersOf(row);
      if (known.length) headers.set(row.parentElement, known);
      const cells = columnsOf(row);
      // A cell that spans the table, such as "No results", is under no header.
      roots = [...new Set(cells)].filter((cell) => known[cells.indexOf(cell)] === header && known[cells.lastIndexOf(cell)] === header);
    }
    return roots.flatMap((root) => (parts?.length ? selectAll(parts, root).found : [root])).map((el) => valueOf(el, '') ?? '');
  }));
}

/** The header that the selector's matches stand under in every row, and a selector for them within their cells. */
export function learnColumn(rows: Element[], parts: string[]): { header: string; selector: string } | null {
  const found = rows.filter((row) => cellsOf(row).length).flatMap((row) => selectAll(parts, row).found);
  const [header, ...others] = new Set(found.map(columnOf));
  if (!header || others.length) return null;
  const values = (column: Column): string => JSON.stringify(readRows(rows, [column]).flat(2));
  const wanted = values({ header: '', parts });
  const whole = found.every((el) => rows.some((row) => row === el.parentElement));
  const last = /(^|[ >])([\w.#-]+)$/.exec(parts.at(-1) ?? '')?.[2];
  const selector = (whole ? [''] : [last, found[0]?.localName]).find((each) => each !== undefined && values({ header, parts: each ? [each] : [] }) === wanted);
  return selector === undefined ? null : { header, selector };
}

const escape = (text: string): string => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);
const unshown = new Set(['script', 'style', 'noscript', 'template', 'svg', 'iframe', 'head']);
const telling = ['id', 'class', 'role', 'name', 'type', 'aria-invalid', 'aria-busy', 'aria-live', 'aria-label', 'aria-disabled', 'disabled', 'rel'];

/** The visible part of the document as HTML, with what each field holds now. Passwords are left out. */
export function shownHTML(node: Node = document.documentElement): string {
  if (node instanceof Text) return escape(node.data);
  if (!(node instanceof Element) || unshown.has(node.localName)) return '';
  const style = getComputedStyle(node);
  if (style.display === 'none' || style.visibility === 'hidden' || (node instanceof HTMLDialogElement && !node.open)) return '';
  const attributes = telling.map((name) => (node.hasAttribute(name) ? ` ${name}="${escape(node.getAttribute(name) ?? '')}"` : '')).join('');
  if (isField(node)) return `<input${attributes} value="${node.type === 'password' ? '' : escape(node.value)}">`;
  const inner = childrenOf(node).map((child) => shownHTML(child)).join('');
  if (node.matches('a[href]')) return `<a href=""${attributes}>${inner}</a>`; // an address may hold a token
  return node.localName === 'br' ? '<br>' : `<${node.localName}${attributes}>${inner}</${node.localName}>`;
}
