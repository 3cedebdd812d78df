import type { Schemas } from '../../api/client';
import type { Action } from '../../api/me';

export type Run = Schemas['Run'];

/** Each kind of run: its name, what it takes to start or cancel one, and whether its steps are chosen as it goes. */
export const kinds: Record<string, { label: string; action: Action; steered?: boolean }> = {
  call: { label: 'Call', action: 'call' },
  rehearsal: { label: 'Rehearsal', action: 'rehearse' },
  teach: { label: 'Lesson', action: 'teach' },
  canary: { label: 'Canary', action: 'rehearse' },
  repair: { label: 'Repair', action: 'rehearse' },
  bench: { label: 'Benchmark', action: 'call' },
  explore: { label: 'Agent’s lesson', action: 'teach', steered: true },
  task: { label: 'Agent’s task', action: 'teach', steered: true },
  session: { label: 'Outside agent', action: 'teach', steered: true },
  script: { label: 'Script', action: 'teach', steered: true },
  test: { label: 'Test', action: 'teach', steered: true },
  analysis: { label: 'Model’s analysis', action: 'teach' },
};

export const kindOf = (run: Run): string => kinds[run.kind]?.label ?? run.kind;

/** An agent's run has a connector only once it has published one. */
export const connectorOf = (run: Run): string => run.connector || (run.answer?.report?.connector ?? '');

export const isCall = (run: Run): boolean => run.kind === 'call' || run.kind === 'rehearsal';
