// Gets an element ready for trusted input, and keeps that input from reaching any other.
import { getAriaDisabled } from 'ivya/utils';
import { announce } from './control';
import { brief } from './describe';
import { controlOf, isField, lineage, visible } from './dom';
import { nextFrame } from './wait';

/** A point to click in the frame's viewport, or what stands in the way. */
export interface Aim {
  x: number;
  y: number;
  obstacle: string;
}

const hindered = (obstacle: string): Aim => ({ x: 0, y: 0, obstacle });

function hitAt(x: number, y: number): Element | null {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== hit.shadowRoot) break;
    hit = inner;
  }
  return hit;
}

function reaches(hit: Element, el: Element): boolean {
  // Slotted text is hit as its host, though the element that draws it gets the click.
  const host = el.getRootNode();
  return lineage(hit).includes(el) || hit.closest('label')?.control === el || (host instanceof ShadowRoot && host.host === hit);
}

function pointOn(el: Element, accepts: (hit: Element) => boolean): Aim {
  let cover: Element | null = null;
  for (const box of el.getClientRects()) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left >= right || top >= bottom) continue;
    for (const share of [0.5, 0.15, 0.85]) {
      const [x, y] = [left + (right - left) * share, (top + bottom) / 2];
      const hit = hitAt(x, y);
      if (hit && accepts(hit)) return { x, y, obstacle: '' };
      cover ??= hit;
    }
  }
  return hindered(cover ? `it covered by ${brief(cover.closest('dialog, [role=dialog], [role=alertdialog]') ?? cover)}` : 'it outside the window');
}

function sliding(el: Element): boolean {
  const above = lineage(el);
  return document.getAnimations().some((animation) => {
    const effect = animation.effect;
    if (animation.playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target || !above.includes(effect.target)) return false;
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => /^(transform|translate|scale|top|left|right|bottom|width|height|margin)/.test(key)));
    return moves && effect.getComputedTiming().endTime !== Infinity;
  });
}

function ready(el: Element, accepts: (hit: Element) => boolean): Aim {
  watchInput();
  if (!visible(el)) return hindered('it hidden');
  if (getAriaDisabled(el.closest('button') ?? controlOf(el))) return hindered('it disabled');
  if (sliding(el)) return hindered('it moving');
  const aim = pointOn(el, accepts);
  if (!aim.obstacle) return aim;
  el.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  return pointOn(el, accepts);
}

let clicking: { el: Element; hit?: boolean } | undefined;
let typing: Element | undefined;

/** Waits a frame to see that the element is still, and then expects a click on it. */
export async function aim(el: Element, expectClick: boolean): Promise<Aim> {
  const first = ready(el, (hit) => reaches(hit, el));
  if (first.obstacle) return first;
  await nextFrame();
  const second = ready(el, (hit) => reaches(hit, el));
  if (second.obstacle) return second;
  if (Math.hypot(first.x - second.x, first.y - second.y) > 0.5) return hindered('it moving');
  clicking = expectClick ? { el } : undefined;
  return second;
}

/** Says whether the button went down on the element, and where that is now: losing the focus can shift a form. */
export function pressed(): Aim & { missed: boolean } {
  // Only a press that was swallowed may be made again.
  if (!clicking || clicking.hit === false) return { ...hindered('it unseen'), missed: Boolean(clicking) };
  const { el } = clicking;
  clicking = undefined;
  return { ...pointOn(el, (hit) => reaches(hit, el)), missed: false };
}

/** As aim, for the keyboard. A field's own decoration, such as a floating label, is no cover. */
export function reach(target: Element): string {
  return ready(target, (hit) => reaches(hit, target) || Boolean(target.parentElement?.contains(hit) && target.parentElement.children.length <= 4 && !target.parentElement.matches('body, main, form'))).obstacle;
}

/** Focuses the control. With replacing, its text is selected, and typed text may go nowhere else. */
export function focus(target: Element, replacing: boolean): void {
  const el = controlOf(target) as HTMLElement;
  if (el.isContentEditable) el.closest<HTMLElement>('[contenteditable]')?.focus();
  el.focus();
  if (!replacing) return;
  if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) el.select();
  else getSelection()?.selectAllChildren(el);
  typing = el;
}

export function typed(): void {
  typing = undefined;
}

/** Sets a date, time, colour or range field, whose keys differ with the browser's language. */
export function pick(target: Element, value: string): void {
  const el = controlOf(target);
  if (!isField(el)) return;
  el.focus();
  el.value = value;
  announce(el);
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPointer(event: Event): void {
  const [hit] = event.composedPath();
  if (!clicking || !event.isTrusted) return;
  clicking.hit ??= hit instanceof Element && reaches(hit, clicking.el);
  if (!clicking.hit) swallow(event);
}

function onEdit(event: Event): void {
  const [hit] = event.composedPath();
  if (typing?.isConnected && hit instanceof Element && !hit.contains(typing) && !typing.contains(hit)) swallow(event);
}

/**
 * Swallows input that would land on another element because the page moved at the last moment.
 * It is called again before each action, since a new window's first page and document.open() lose the listeners.
 */
export function watchInput(): void {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'contextmenu']) addEventListener(type, onPointer, true);
  addEventListener('beforeinput', onEdit, true);
}
