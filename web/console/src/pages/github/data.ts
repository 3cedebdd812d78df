import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, must, type Schemas } from '../../api/client';

export function useGitHub(): UseQueryResult<Schemas['GitHubStatus']> {
  return useQuery({ queryKey: ['github'], queryFn: () => must(api.GET('/api/github')) });
}
