import { useQuery } from '@tanstack/react-query';
import { useId, type ComponentProps, type ReactNode } from 'react';
import { api, must } from '../../api/client';
import { TextField } from '../../ui';
import type { Kind } from './words';

/** Takes the key of an approved item, and suggests those of a kind. */
export function KeyField({ kind, ...field }: ComponentProps<typeof TextField> & { kind: Kind }): ReactNode {
  const id = useId();
  const { data } = useQuery({ queryKey: ['chain', 'keys', kind], queryFn: () => must(api.GET('/api/chain', { params: { query: { kind, status: 'approved', limit: 1000 } } })) });
  return (
    <>
      <TextField required {...field} list={id} />
      <datalist id={id}>{data?.items?.map(({ key, title }) => <option key={key} value={key}>{title}</option>)}</datalist>
    </>
  );
}
