// What runs in the browser to work the controls that a script draws. As in page.ts, no function may call another.
// Each gives the parts that it finds an attribute, such as MARK-search, by which Playwright then acts on them.

/** What there is to choose in: a select, its wrapper, a group of boxes, or what a script draws. */
export function choiceKind(target: Element): string {
  const el = target instanceof HTMLLabelElement ? target.control ?? target : target;
  const select = el.matches('select') ? el : el.querySelector('select');
  if (select && select.getBoundingClientRect().height > 4 && select.checkVisibility({ checkOpacity: true })) return select === el ? 'select' : 'wrapper';
  const boxes = el.matches('[role=listbox], [role=combobox]') ? [] : [el, ...el.querySelectorAll('*')];
  return boxes.some((box) => box.matches('[type=radio], [type=checkbox], [role=radio], [role=checkbox]') && box.parentElement?.checkVisibility()) ? 'boxes' : 'script';
}

/** Notes what shows before a control is opened. Its list or its calendar is known by having come into view since. */
export function noteShown(elements: Element[], mark: string): void {
  for (const el of elements) Object.assign(el, { [mark]: el.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }) });
}

/** Marks the root of the widget that the target is, labels or wraps, the face that opens it, and the select behind it. */
export function markWidget(target: Element, mark: string): void {
  const roomy = (el: Element): boolean => el.checkVisibility() && [el.getBoundingClientRect()].every(({ width, height, right }) => width > 12 && height > 4 && right > 0);
  const lineage = (el: Element): Element[] => (el.parentElement ? [el, ...lineage(el.parentElement)] : [el]);
  const control = target instanceof HTMLLabelElement ? target.control ?? target : target;
  const start = control.matches('select') && !roomy(control) ? control.closest('[role=combobox]') ?? control.nextElementSibling ?? control : control;
  const fields = 'label, legend, h1, h2, h3, input, textarea, select, [role=combobox], button[type=submit], form button:not([type])';
  const isShared = (outer: Element): boolean => outer.matches('form, fieldset, main, body, dialog, tr, [role=dialog]')
    || [...outer.querySelectorAll(fields)].some((el) => !start.contains(el) && !el.contains(start) && roomy(el) && !el.closest('[role=listbox], [aria-hidden=true]'));
  const root = lineage(start).slice(0, 6).findLast((outer) => !isShared(outer)) ?? start;
  const beside = lineage(root).slice(0, 3).map((el) => el.previousElementSibling);
  const input = [root, ...root.querySelectorAll('input')].find((el) => el.matches('input:read-write') && roomy(el));
  root.setAttribute(`${mark}-root`, '');
  (input ?? lineage(start).find(roomy))?.setAttribute(`${mark}-face`, '');
  [control, ...root.querySelectorAll('select'), ...beside].find((el) => el?.matches('select') && !roomy(el))?.setAttribute(`${mark}-select`, '');
}

/** What the marked widget offers and holds. It marks each option, its search field, and what removes each tag. */
export function offerOf(elements: Element[], mark: string): Offer {
  const [root, select] = ['root', 'select'].map((part) => elements.find((el) => el.hasAttribute(`${mark}-${part}`)));
  if (!root) return { options: [], selected: [], labels: [], texts: [], backed: false, stays: true, gone: true, query: null };
  const words = (el: Element): string => (el instanceof HTMLElement ? el.innerText : '').replace(/[×✕✖✓✔▾▼▴▲⌄]/g, '').replace(/\s+/g, ' ').trim() || (el.ariaLabel ?? '');
  const hasText = (el: Element): boolean => [...el.childNodes].some((node) => node instanceof Text && /[\p{L}\d]/u.test(node.data));
  const says = (el: Element): string => `${el.getAttribute('class')} ${el.ariaLabel} ${el.getAttribute('title')}`;
  const remover = (tag: Element): Element[] => [...tag.querySelectorAll('*')].filter((el) => /remove|delete|close|dismiss/i.test(says(el)) || /^\s*[×✕✖]\s*$/.test(el.textContent ?? ''));
  const shown = elements.filter((el) => el.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }) && el.getBoundingClientRect().height > 2
    && !el.closest('select, [aria-live]:not(:has([role=option])), [role=status], [role=alert], [role=log]'));
  const fresh = shown.filter((el) => mark in root && !Object.entries(el).some(([key, was]) => key === mark && was));
  const own = [root, ...root.querySelectorAll('*')];
  const ids = own.flatMap((el) => `${el.getAttribute('aria-controls')} ${el.getAttribute('aria-owns')}`.split(' '));
  const lists = [root, ...elements.filter((el) => ids.includes(el.id))];
  // What the widget holds may have the role of an option too.
  const isShut = own.some((el) => el.ariaExpanded === 'false') && !own.some((el) => el.ariaExpanded === 'true');
  const isHeld = (el: Element): boolean => root.contains(el) && (remover(el).length > 0 || (isShut && !fresh.includes(el)));
  const declared = shown.filter((el) => el.matches('[role=option], [role^=menuitem], [role=treeitem]') && !isHeld(el));
  const [box, face] = [root.getBoundingClientRect(), own.find((el) => el.hasAttribute(`${mark}-face`))?.getBoundingClientRect()];
  const rows = fresh.filter(hasText).map((el) => [el.closest('li, a, button, label, [data-value]'), el, el.parentElement]
    .find((row, i) => row && fresh.includes(row) && (!i || getComputedStyle(row).display !== 'inline')) ?? el);
  const plain = [...new Set(rows)].filter((row) => {
    const { left, right, top, bottom } = row.getBoundingClientRect();
    return left < box.right + 50 && right > box.left - 50 && !remover(row).length && !(root.contains(row) && face && top >= face.top - 4 && bottom <= face.bottom + 4);
  });
  const options = [declared.filter((el) => lists.some((list) => list.contains(el))), declared.filter((el) => fresh.includes(el)), plain].find((some) => some.length) ?? [];
  const enabled = options.filter((el) => !el.matches(':disabled, [aria-disabled=true], .disabled'));
  const selected = options.filter((el) => el.matches('[aria-selected=true], [aria-checked=true], .selected, :has(:checked)')).map(words);
  const inputs = shown.filter((el) => el instanceof HTMLInputElement).filter((el) => el.matches(':read-write:not([aria-hidden=true])'));
  const search = inputs.find((el) => root.contains(el)) ?? inputs.find((el) => fresh.includes(el));
  const pieces = shown.filter((el) => root.contains(el) && hasText(el) && !options.some((option) => option.contains(el)) && !el.closest('label, legend, [class*=placeholder i]'));
  const tags = pieces.flatMap((piece) => {
    const around = [piece, piece.parentElement ?? piece].filter((el) => el !== root && !el.querySelector('input') && pieces.every((other) => other === piece || !el.contains(other)));
    const [button] = around.flatMap(remover);
    return button || around.some((el) => /chip|tag|token|pill|badge|multi-?value/i.test(says(el))) ? [{ label: words(piece), button }] : [];
  });
  const stays = own.some((el) => el.hasAttribute(`${mark}-face`) && el.matches('[role=listbox]:not([aria-expanded], [aria-haspopup])'));
  const ticks = stays || (!search && options.some((el) => el.matches('[aria-multiselectable=true] *, :has([type=checkbox])')));
  const labels = select instanceof HTMLSelectElement ? [...select.selectedOptions].filter((option) => option.value).map((option) => option.label.trim())
    : ticks ? selected : tags.map(({ label }) => label);
  const buttons = labels.map((label) => tags.find((tag) => tag.label === label)?.button);
  for (const el of elements) {
    for (const [part, place] of Object.entries({ option: enabled.indexOf(el), remove: buttons.indexOf(el), search: el === search ? 0 : -1 })) {
      if (place < 0) el.removeAttribute(`${mark}-${part}`);
      else el.setAttribute(`${mark}-${part}`, String(place));
    }
  }
  const texts = [...pieces.map(words), ...own.flatMap((el) => (el instanceof HTMLInputElement && shown.includes(el) && el.value) || [])];
  return { options: enabled.map(words), selected, labels, texts, query: search?.value ?? null, backed: Boolean(select), stays: stays || !declared.length, gone: false };
}

/** labels are what it holds for certain, and texts all that it shows. A list that stays is not for the Escape key to close. */
export interface Offer {
  options: string[];
  selected: string[];
  labels: string[];
  texts: string[];
  query: string | null;
  backed: boolean;
  stays: boolean;
  gone: boolean;
}

/** Marks what to click next in the calendar that has opened: the day, or else the way to its month. Returns the months that it shows. */
export function markInCalendar(elements: Element[], { mark, month, day }: Day): number[] {
  const own = (el: Element): string => (el instanceof HTMLSelectElement ? el.selectedOptions[0]?.label ?? '' : el instanceof HTMLInputElement ? el.value
    : [...el.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('').trim());
  const lineage = (el: Element): Element[] => (el.parentElement ? [el, ...lineage(el.parentElement)] : [el]);
  const fresh = elements.filter((el) => !Object.entries(el).some(([key, was]) => key === mark && was) && el.checkVisibility({ checkOpacity: true, checkVisibilityCSS: true }));
  const languages = [.../^[a-z]{2,3}(?=-|$)/i.exec(document.documentElement.lang) ?? [], 'en', 'de', 'fr', 'es', 'it', 'nl', 'pt', 'sv', 'da', 'pl', 'ru'];
  const names = languages.map((language) => new Intl.DateTimeFormat(language, { month: 'long' }))
    .flatMap((format) => Array.from({ length: 12 }, (_, i) => format.format(new Date(2001, i, 15)).toLowerCase()));
  const monthIn = (text: string): number => {
    const [year, numbered, words] = [/\b(1[89]|2[01])\d\d(?!\d)/.exec(text), /\d\d?(?= ?[月월])|(?<=\b\d{4}-)\d\d\b/.exec(text), text.toLowerCase().match(/\p{L}{3,}/gu) ?? []];
    // Short names come last, since some are also those of weekdays.
    const [named = NaN] = [...words.map((word) => names.indexOf(word)), ...words.map((word) => names.findIndex((name) => name.startsWith(word)))].filter((at) => at >= 0);
    return Number(year?.[0]) * 12 + (numbered ? Number(numbered[0]) - 1 : named % 12);
  };
  // The days of a month count from 1 to its end, which those of the months beside it do not.
  const runs: Element[][] = [];
  for (const el of fresh.filter((each) => /^\d\d?$/.test(own(each)) && !each.matches('input, select, th, [role=rowheader], .cw, [class*=week-n i], [class*=weeknum i]'))) {
    if (Number(own(el)) === 1) runs.push([el]);
    else if (Number(own(el)) === (runs.at(-1)?.length ?? 0) + 1) runs.at(-1)?.push(el);
  }
  const grids = runs.filter((days) => days.length >= 28);
  const around = (days: Element[]): Element[] => days.slice(0, 1).flatMap(lineage).filter((el) => fresh.includes(el) && el.contains(days.at(-1) ?? null));
  const months = grids.map((days) => [
    ...days.slice(14, 15).flatMap(lineage).slice(0, 3).flatMap((el) => ['data-date', 'data-day', 'datetime', 'aria-label', 'title'].map((name) => el.getAttribute(name) ?? '')),
    ...around(days).map((outer) => fresh.filter((el) => outer.contains(el)).map(own).join(' ')),
  ].map(monthIn).find(Boolean) ?? 0);
  const says = (el: Element): string => [el.ariaLabel, el.getAttribute('title'), el.getAttribute('class'), el.getAttribute('name'), own(el)].join('\n');
  const way = month > (months[0] ?? 0) ? /next|forward|weiter|nächst|suivant|siguiente|volgende|^[›>→▶»]$/im : /prev|back|zurück|vorherig|précédent|anterior|vorige|^[‹<←◀«]$/im;
  const pagers = fresh.filter((el) => around(grids[0] ?? []).at(-1)?.contains(el) && way.test(says(el)) && !/^\d+$/.test(el.textContent?.trim() ?? ''));
  const byYear = (el: Element): boolean => /year|jahr|année|año|super/i.test(says(el)) || (/[«»]/.test(says(el)) && pagers.some((other) => /[‹›]/.test(says(other))));
  const next = months.includes(month) ? grids[months.indexOf(month)]?.[day - 1]
    : (Math.abs(month - (months[0] ?? 0)) >= 12 && pagers.find(byYear)) || pagers.find((el) => !byYear(el));
  const barred = next && lineage(next).slice(0, months.includes(month) ? 3 : 1).some((el) => el.matches(':disabled, [aria-disabled=true], [class*=disabled], [class*=unselectable]'));
  for (const el of elements) el.toggleAttribute(`${mark}-next`, el === next && !barred);
  return months.filter(Boolean);
}

/** month counts from the year 0. */
export interface Day {
  mark: string;
  month: number;
  day: number;
}

/** Closes a calendar that hangs from the field, as a press beside it would. */
export function closeCalendar(field: Element): void {
  const { left, top, bottom } = field.getBoundingClientRect();
  const floats = (el: Element | null): boolean => el !== null && !el.contains(field) && (/absolute|fixed/.test(getComputedStyle(el).position) || floats(el.parentElement));
  if (!(field instanceof HTMLElement) || ![bottom + 20, top - 20].some((y) => floats(document.elementFromPoint(left + 20, y)))) return;
  field.blur();
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup']) field.parentElement?.dispatchEvent(new PointerEvent(type, { bubbles: true, composed: true }));
}

/** Marks the day, the month and the year of a date in three parts, and returns how many it has found. */
export function markDateParts(target: Element, mark: string): number {
  const group = target.matches('[role=spinbutton]') ? target.parentElement?.closest(':has([role=spinbutton] ~ * ~ [role=spinbutton], :nth-child(3) [role=spinbutton])') : target;
  const fields = [...group?.querySelectorAll('input, [role=spinbutton]') ?? []].filter((el) => el.checkVisibility() && el.ariaHidden !== 'true');
  const says = (el: Element): string => [...el instanceof HTMLInputElement ? el.labels ?? [] : []].map((label) => label.textContent)
    .concat(['aria-label', 'data-type', 'name', 'placeholder', 'aria-valuemax'].map((name) => el.getAttribute(name) ?? '')).join('\n');
  const units = {
    day: /(\b|_)(day|dd|tag|jour|día|dia|giorno|dag)\b|^31$/im,
    month: /(\b|_)(month|mm|monat|mois|mes|mese|maand)\b|^12$/im,
    year: /(\b|_)(year|yyyy|jahr|année|año|anno|jaar)\b|^9999$/im,
  };
  return new Set(Object.entries(units).flatMap(([unit, words]) => {
    const field = fields.find((el) => words.test(says(el)));
    return field?.toggleAttribute(`${mark}-${unit}`, true) ? field : [];
  })).size;
}

/** Marks what takes the keys in the code editor that the target is, is in, wraps or labels, and reports whether there is one. */
export function markEditor(target: Element, mark: string): boolean {
  const editors = '.CodeMirror, .cm-editor, .ace_editor, .monaco-editor';
  const control = target instanceof HTMLLabelElement ? target.control ?? target : target;
  const beside = control.matches('textarea') && !control.checkVisibility() ? [control.nextElementSibling, control.previousElementSibling] : [];
  const editor = control.closest(editors) ?? [control, ...beside].map((el) => (el?.matches(editors) ? el : el?.querySelector(editors))).find(Boolean);
  const keys = editor?.querySelector('.cm-content, .native-edit-context') ?? editor?.querySelector('textarea, [contenteditable=true]');
  return keys?.toggleAttribute(`${mark}-keys`, true) ?? false;
}

/** Pastes the text, or with none returns what is copied. The event has its own data, so the system's clipboard is not touched. */
export function useClipboard(field: Element, text: string | null): string {
  const clipboardData = new DataTransfer();
  if (text !== null) clipboardData.setData('text/plain', text);
  field.dispatchEvent(new ClipboardEvent(text === null ? 'copy' : 'paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return clipboardData.getData('text/plain') || (field instanceof HTMLTextAreaElement ? field.value.slice(field.selectionStart, field.selectionEnd) : '');
}
