// Selectors in Playwright's spelling. Go has split them at " >> ".
import { Ivya, getByLabelSelector } from 'ivya';
import { collapse, visible } from './dom';

let engine: Ivya | undefined;

export function queryAll(selector: string, root: Node = document): Element[] {
  engine ??= Ivya.create({ browser: 'chromium', testIdAttribute: 'data-testid' });
  return engine.querySelectorAll(engine.parseSelector(selector), root);
}

function queryPart(part: string, root: Node): Element[] {
  if (part.startsWith('label=')) {
    const text = part.slice('label='.length);
    const exact = /^".*"$/s.test(text);
    return queryAll(getByLabelSelector(exact ? (JSON.parse(text) as string) : text, { exact }), root);
  }
  return queryAll(part, root);
}

export interface Selected {
  found: Element[];
  /** The parts that are left to be matched inside the frames that were found. */
  rest: string[];
}

export function selectAll(parts: string[], root: Node = document): Selected {
  let found: Node[] = [root];
  const shown = (): Element[] => found.filter((el): el is Element =>
    el instanceof Element && (visible(el) || (el instanceof HTMLInputElement && el.type === 'file')));
  for (const [i, part] of parts.entries()) {
    const nth = /^nth=(-?\d+)$/.exec(part);
    if (nth) {
      const one = shown().at(Number(nth[1]));
      found = one ? [one] : [];
    } else if (i > 0 && found.some((el) => el instanceof Element && el.matches('iframe, frame'))) {
      return { found: shown(), rest: parts.slice(i) };
    } else {
      found = [...new Set(found.flatMap((each) => queryPart(part, each)))];
    }
  }
  return { found: shown(), rest: [] };
}

/** Why the selector cannot be read, or nothing. */
export function selectorFault(parts: string[]): string {
  try {
    for (const part of parts) queryPart(part, document.documentElement);
    return '';
  } catch (error) {
    return collapse(error instanceof Error ? error.message : String(error));
  }
}
