import { EventSourceParserStream } from 'eventsource-parser/stream';
import { useEffect, useState } from 'react';
import { ApiError, isAnswer, queries, send, type RunEvent } from './client';
import { parse } from './json';

export async function* messages(response: Response): AsyncGenerator<{ name?: string; body: unknown }> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    yield { name: next.value.event, body: parse(next.value.data) };
  }
}

interface Following {
  /** The route that has the run. A visitor's has its own. */
  under?: string;
  after?: number;
  signal?: AbortSignal;
  onEvent: (event: RunEvent) => void;
  onConnection?: (connected: boolean) => void;
}

/** Tells of each event of a run once, in order, until the run ends. A lost connection is resumed after the last event. */
export async function follow(runId: string, { under = '/api/runs', after = 0, signal, onEvent, onConnection }: Following): Promise<void> {
  for (let misses = 0; !signal?.aborted; misses++) {
    try {
      const headers = { 'Last-Event-ID': String(after) };
      const response = await send(new Request(`${under}/${encodeURIComponent(runId)}/events`, { headers, signal }));
      if (response.status >= 400 && response.status < 500) {
        const body: unknown = await response.json();
        throw new ApiError((isAnswer(body) && body.message) || `The server answered ${response.status}.`, response.status);
      }
      if (response.ok) {
        onConnection?.(true);
        let last: RunEvent | undefined;
        for await (const { body } of messages(response)) {
          last = body as RunEvent;
          [after, misses] = [last.seq, 0];
          onEvent(last);
        }
        if (last?.kind === 'finished') return;
      }
    } catch (error) {
      if (error instanceof ApiError) throw error;
    }
    onConnection?.(false);
    await new Promise((resume) => setTimeout(resume, Math.min(500 * 2 ** misses, 5000)));
  }
}

export interface RunEvents {
  events: RunEvent[];
  state: 'connecting' | 'live' | 'reconnecting' | 'ended' | 'failed';
  error?: Error;
}

/** Follows a run from its first event. A held run ends and goes on later: change `again` to follow it anew. */
export function useRunEvents(runId: string | undefined, again?: unknown, under?: string): RunEvents {
  const [seen, setSeen] = useState<RunEvents & { runId?: string }>({ events: [], state: 'connecting' });
  useEffect(() => {
    if (!runId) return undefined;
    const stop = new AbortController();
    const events: RunEvent[] = [];
    const show = (state: RunEvents['state'], error?: Error): void => {
      if (!stop.signal.aborted) setSeen({ runId, events: [...events], state, error });
    };
    follow(runId, {
      under,
      signal: stop.signal,
      onEvent: (event) => {
        events.push(event);
        show('live');
      },
      onConnection: (connected) => show(connected ? 'live' : 'reconnecting'),
    }).then(
      () => {
        show('ended');
        if (!stop.signal.aborted) void queries.invalidateQueries();
      },
      (error: Error) => show('failed', error),
    );
    return () => stop.abort();
  }, [runId, again, under]);
  return seen.runId === runId ? seen : { events: [], state: 'connecting' };
}
