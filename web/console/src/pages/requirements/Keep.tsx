import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, must } from '../../api/client';
import { useMayAll } from '../../api/me';
import { FormDialog, names, TextField } from '../../ui';
import { KeyField } from './KeyField';

/** Makes the code of a run, or of a receipt that was brought in, the draft of a case's automation. */
export function Keep({ run }: { run: string }): ReactNode {
  const [, go] = useLocation();
  const save = async (values: Record<string, string>): Promise<void> => {
    const hosts = names(values.hosts);
    const [made] = await must(api.POST('/api/chain', { body: { kind: 'automation', case: values.case?.trim(), run, hosts: hosts.length > 0 ? hosts : undefined } }));
    go(`/requirements/${made?.key}`);
  };
  return (
    <FormDialog offered={useMayAll()('teach')} small label="Keep as automation" title="Keep this test as a case’s automation" submit="Save the draft" save={save}>
      <KeyField kind="case" name="case" label="Case" placeholder="TC-1" hint="An approved one. The draft gets this run’s code, address and number of writes." />
      <TextField name="hosts" label="Other hosts (optional)" hint="Those that the test opens beside the application’s own." />
    </FormDialog>
  );
}
