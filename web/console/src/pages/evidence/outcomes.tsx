import type { ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { Badge, type Tone } from '../../ui';

export const outcomes: Record<Schemas['EvidenceTest']['outcome'], { label: string; tone: Tone }> = {
  failed: { label: 'failed', tone: 'bad' },
  flaky: { label: 'flaky', tone: 'wary' },
  interrupted: { label: 'interrupted', tone: 'wary' },
  not_run: { label: 'not run', tone: 'wary' },
  expected_failure: { label: 'expected to fail', tone: 'neutral' },
  skipped: { label: 'skipped', tone: 'neutral' },
  passed: { label: 'passed', tone: 'good' },
};

/** How many tests had each outcome, the worst first. */
export function Counts({ counts }: { counts: Record<string, number> }): ReactNode {
  const found = Object.entries(outcomes).filter(([name]) => counts[name]);
  if (found.length === 0) return <Badge tone="wary">No test</Badge>;
  return <span className="inline-flex flex-wrap gap-1">{found.map(([name, { label, tone }]) => <Badge key={name} tone={tone}>{counts[name]?.toLocaleString()} {label}</Badge>)}</span>;
}

export const suiteName = (name: string | undefined): string => name || 'Unnamed suite';
