// What a control holds, and what it and its form would submit.
import { getAriaChecked } from 'ivya/utils';
import { nameOf, roleOf } from './describe';
import { collapse, controlOf, descendants, handleOf, isBox, isField, textOf, visible } from './dom';
import { marksOf, rowOf } from './rows';

export type Kind = 'text' | 'picker' | 'rich' | 'select' | 'box' | 'radios' | 'combobox' | 'other';

export interface Control {
  handle: number;
  kind: Kind;
  type: string;
  name: string;
  /** The text that it holds, or the label of its choice. */
  shown: string;
  /** What its choice or its tick submits. */
  value: string;
  checked: boolean;
  editable: boolean;
  max_length: number;
  options: string[];
  /** What each option submits. */
  values: string[];
}

const radiosIn = (el: Element): Element[] => {
  if (el instanceof HTMLInputElement && el.type === 'radio') {
    return descendants(el.form ?? document).filter((other) => isBox(other) && other.type === 'radio' && other.name === el.name);
  }
  return descendants(el).filter((other) => other.matches('input[type=radio], [role=radio]'));
};

function kindOf(el: Element): Kind {
  if (el instanceof HTMLSelectElement) return 'select';
  if (isBox(el) || /^(checkbox|switch|radio|menuitemcheckbox)$/.test(roleOf(el))) return 'box';
  if (el instanceof HTMLInputElement && /^(date|time|month|week|datetime-local|color|range)$/.test(el.type)) return 'picker';
  if (isField(el)) return /^(submit|button|reset|image|file)$/.test(el.type) ? 'other' : 'text';
  if (el instanceof HTMLElement && el.isContentEditable) return 'rich';
  return radiosIn(el).length ? 'radios' : 'other';
}

/** The options that the control offers now, whether it is a select, a radio group or an ARIA widget. */
function optionsOf(el: Element): Element[] {
  if (el instanceof HTMLSelectElement) return [...el.options].filter((option) => !option.disabled);
  const radios = radiosIn(el);
  if (radios.length) return radios;
  const owned = (el.getAttribute('aria-controls') ?? el.getAttribute('aria-owns') ?? '').split(' ').flatMap((id) => document.getElementById(id) ?? []);
  const lists = roleOf(el) === 'listbox' ? [el] : owned;
  return (lists.length ? lists : [document]).flatMap((list) => descendants(list)).filter((each) => each.matches('[role=option]') && visible(each));
}

function optionLabel(option: Element): string {
  if (option instanceof HTMLOptionElement) return collapse(option.label);
  const label = isBox(option) ? option.labels?.[0] : undefined;
  return label ? textOf(label) : nameOf(option);
}

/** Reads the control. With choosing, it is read as something to choose from. */
export function readControl(target: Element, choosing: boolean): Control {
  const el = controlOf(target);
  let kind = kindOf(el);
  if (choosing && kind !== 'select') kind = radiosIn(el).length ? 'radios' : 'combobox';
  const options = choosing ? optionsOf(el) : [];
  const chosen = options.find((option) => (option instanceof HTMLOptionElement ? option.selected : getAriaChecked(option) === true || option.ariaSelected === 'true'));
  const submits = kind === 'radios' ? chosen ?? options[0] ?? el : el;
  const typed = isField(el) ? el.value : (el as HTMLElement).innerText.replace(/\u00a0/g, ' ');
  return {
    handle: handleOf(el),
    kind,
    type: el instanceof HTMLInputElement ? el.type : el.localName,
    name: submits.getAttribute('name') ?? '',
    shown: kind === 'select' || kind === 'radios' || roleOf(el) === 'listbox' ? (chosen && optionLabel(chosen)) ?? '' : typed,
    value: isField(submits) ? submits.value : submits.getAttribute('value') ?? '',
    checked: getAriaChecked(el) === true,
    editable: (isField(el) && !(el instanceof HTMLSelectElement) && !el.readOnly) || kindOf(el) === 'rich',
    max_length: 'maxLength' in el ? Math.max(0, el.maxLength as number) : 0,
    options: options.map(optionLabel),
    values: options.map((option) => (option as HTMLOptionElement).value ?? option.getAttribute('data-value') ?? '').map(String),
  };
}

/** The visible element to click to tick the box or take the option: itself, or its label. */
export function clickable(el: Element): Element {
  const box = el.getBoundingClientRect();
  const label = isField(el) ? [...el.labels ?? []].find(visible) : undefined;
  return label && (!visible(el) || box.width < 3 || box.right < 0) ? label : el;
}

/** Takes the option with that index. A native select has no part to click, so it gets the events of a choice. */
export function choose(target: Element, index: number): number {
  const el = controlOf(target);
  const option = optionsOf(el)[index];
  if (!option) throw new Error('gone');
  if (!(el instanceof HTMLSelectElement)) return handleOf(clickable(option));
  el.focus();
  for (const each of el.options) each.selected = each === option;
  announce(el);
  return 0;
}

export function announce(el: Element): void {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

export interface Surroundings {
  /** The kind of each control of its form, by name. */
  form: Record<string, string>;
  /** The controls that stop the form from being sent by this element. */
  invalid: { handle: number; name: string; message: string }[];
  marks: string[];
  /** Where it leads, if it is a link. */
  link: string;
  search: boolean;
  /** The encoding in which its form is sent. */
  charset: string;
}

/** What is around an element that is about to be clicked or pressed. */
export function surroundings(el: Element): Surroundings {
  const actor = el.closest('button, input, select, textarea');
  const form = (actor as HTMLButtonElement | null)?.form ?? el.closest('form');
  // A control named "elements" would hide the form's own property.
  const members = form ? [...Reflect.get(HTMLFormElement.prototype, 'elements', form) as HTMLFormControlsCollection] : [];
  const validates = form && actor?.matches('button:not([type=button], [type=reset]), input:not([type=button], [type=reset], [type=checkbox], [type=radio])')
    && !form.hasAttribute('novalidate') && !actor.hasAttribute('formnovalidate');
  const row = rowOf(el);
  return {
    form: Object.fromEntries(members.flatMap((each) => {
      const name = each.getAttribute('name');
      return name ? [[name, (each as HTMLInputElement).type]] : [];
    })),
    invalid: members.filter(isField).filter((each) => validates && each.willValidate && !each.validity.valid)
      .map((each) => ({ handle: handleOf(each), name: nameOf(each) || each.name, message: each.validationMessage })),
    marks: row ? marksOf(row) : [],
    link: el.closest<HTMLAnchorElement>('a[href]')?.href ?? '',
    search: Boolean(el.closest('search, [role=search], input[type=search]')),
    charset: form?.getAttribute('accept-charset')?.split(/[ ,]/)[0] || document.characterSet,
  };
}
