import { skipToken, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, must, type Schemas } from '../../api/client';
import { useMayAll } from '../../api/me';

export const testFile = 'test.spec.ts';

/** Each reading starts Node.js on the server, so one serves a minute. */
export function useRunner(): UseQueryResult<Schemas['TestRunner']> {
  return useQuery({ queryKey: ['tests', 'runner'], staleTime: 60_000, queryFn: () => must(api.GET('/api/tests/runner')) });
}

/** The code that a run ran last. */
export function useTestCode(id: string | undefined): UseQueryResult<string> {
  return useQuery({
    queryKey: ['run', id, 'code'],
    staleTime: 'static',
    queryFn: id ? () => must(api.GET('/api/runs/{id}/artifacts/{name}', { params: { path: { id, name: testFile } }, parseAs: 'text' })) : skipToken,
  });
}

/** Those who draft and those who review may ask a model. */
export function useMayAnalyse(): boolean {
  const mayAll = useMayAll();
  return mayAll('teach') || mayAll('approve');
}
