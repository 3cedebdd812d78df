import { Check, CircleAlert, CircleHelp, CornerDownRight, Dot, Globe, Hand, LoaderCircle, MessageSquareText, MousePointerClick, Send, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import type { RunEvent } from '../../api/client';
import type { RunEvents } from '../../api/events';
import { Prose, words } from '../../ui';

const deeds: Record<string, string> = {
  browser_navigate: 'Open a page',
  browser_navigate_back: 'Go back',
  browser_snapshot: 'Read the page',
  browser_fill_form: 'Fill in the form',
  browser_select_option: 'Choose an option',
  browser_extract: 'Read a result',
  ask_person: 'Ask you',
  run_test: 'Check and run the test',
};

interface Line { icon: LucideIcon; look: string; text: string; detail?: string }

/** Leaves of a step's selector only the words that are on the page. */
function plain(step: string): string {
  return step.replace(/role=(\w+)\[name=("[^"]*")\]/g, 'the $1 $2').replace(/\b(?:label|text)=(?=")/g, '').replace(/\{\{(\w+)\}\}/g, 'the $1');
}

const addressOf = ({ message }: RunEvent): string | undefined => /^URL: (\S+)/.exec(message)?.[1];

export function lineOf(event: RunEvent): Line | undefined {
  const { kind, step = '', message } = event;
  const quiet = 'text-[13px] text-soft';
  switch (kind) {
    case 'thought':
      return { icon: MessageSquareText, look: '', text: message };
    case 'action':
      return { icon: MousePointerClick, look: 'font-medium', text: deeds[step] ?? words(step.replace('browser_', '')), detail: message.slice(step.length).trim() };
    case 'result':
      return message.startsWith('Failed') ? { icon: CircleAlert, look: 'text-[13px] text-bad', text: message } : { icon: CornerDownRight, look: quiet, text: message };
    case 'page':
      return { icon: Globe, look: quiet, text: addressOf(event)?.replace(/^https?:\/\//, 'On ') ?? message };
    case 'step':
      return { icon: Check, look: quiet, text: plain(message) };
    case 'write':
      return { icon: Send, look: 'font-medium text-wary', text: message };
    case 'question':
      return { icon: CircleHelp, look: 'font-medium text-wary', text: 'Paused for a person’s answer' };
    case 'note':
      if (step === 'goal') return undefined;
      if (message.startsWith('holding ')) return { icon: Dot, look: quiet, text: message.split(' ').slice(0, 3).join(' ') };
      return step === 'loan' ? { icon: Hand, look: 'font-medium text-info', text: message } : { icon: Dot, look: quiet, text: message };
    default:
      return undefined;
  }
}

/** Each thought, action and result of a run. It stays at the newest, unless the person has scrolled away. */
export function Feed({ events, state }: RunEvents): ReactNode {
  const log = useRef<HTMLDivElement>(null);
  const following = useRef(true);
  useEffect(() => {
    if (following.current) log.current?.scrollTo(0, log.current.scrollHeight);
  }, [events.length]);
  const pages = events.filter(({ kind }) => kind === 'page');
  const samePage = new Set(pages.filter((page, index) => addressOf(page) === addressOf(pages[index - 1] ?? { ...page, message: '' })));
  const began = Date.parse(events[0]?.at ?? '');
  return (
    <div
      ref={log}
      role="log"
      aria-label="Activity"
      tabIndex={0}
      className="flex max-h-[min(32rem,65dvh)] flex-col gap-2 overflow-y-auto px-4 py-3 -outline-offset-2"
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => (following.current = scrollHeight - scrollTop - clientHeight < 48)}
    >
      {events.map((event) => {
        const line = !samePage.has(event) && lineOf(event);
        const seconds = Math.floor((Date.parse(event.at) - began) / 1000);
        return (
          line && (
            <div key={event.seq} className={`flex gap-2 ${line.look}`}>
              <line.icon aria-hidden size={15} className="mt-[3px] shrink-0" />
              <div className="min-w-0 flex-1">
                {line.detail && line.detail !== '{}' ? (
                  <details>
                    <summary className="min-h-6 list-none hover:underline">{line.text}</summary>
                    <code className="font-normal text-soft wrap-anywhere">{line.detail}</code>
                  </details>
                ) : (
                  <Prose>{line.text}</Prose>
                )}
              </div>
              <time dateTime={event.at} className="mt-0.5 text-xs font-normal text-soft tabular-nums">{Math.floor(seconds / 60)}:{String(seconds % 60).padStart(2, '0')}</time>
            </div>
          )
        );
      })}
      {state !== 'ended' && state !== 'failed' && (
        <p className="flex items-center gap-2 text-[13px] text-soft">
          <LoaderCircle aria-hidden size={15} className="animate-spin" />
          {state === 'reconnecting' ? 'Reconnecting. The run goes on, and nothing is missed.' : 'Running…'}
        </p>
      )}
    </div>
  );
}
