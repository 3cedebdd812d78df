import { useMay, useMayAll } from '../../api/me';

/** Whether the person administers the whole project. */
export function useAdministers(): boolean {
  return useMayAll()('administer');
}

/** Whether they may also change members, tokens, the policy and where data is sent, which takes a person's token with no limit. */
export function useGrants(): boolean {
  const [may, administers] = [useMay(), useAdministers()];
  return administers && (['view', 'call', 'teach', 'approve'] as const).every(may);
}
