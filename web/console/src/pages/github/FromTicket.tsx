import { Ticket } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { FormDialog, Notice, TextField } from '../../ui';
import { Refs } from '../requirements/words';
import { useGitHub } from './data';

export function FromTicket(): ReactNode {
  const status = useGitHub().data;
  const shown = ({ drafted, requirement: { key, title } }: Schemas['TicketDraft']): ReactNode => (
    <Notice tone={drafted ? 'good' : 'neutral'} title={drafted ? 'It is drafted' : 'Nothing was changed'}>
      <Refs refs={[key]} /> {title}
      {!drafted && <p>It says the same already, or has a draft, which is left as it is.</p>}
    </Notice>
  );
  return (
    status?.link && status.use.allowed && (
      <FormDialog icon={Ticket} label="Draft from a ticket" title="Draft a requirement from a ticket" submit="Draft it" after={shown} save={({ ticket = '' }) => must(api.POST('/api/github/drafts', { body: { ticket } }))}>
        <TextField name="ticket" label="Issue" required placeholder="12" hint={`Its number or address in ${status.link.repository}. The items of its task lists become the criteria.`} />
      </FormDialog>
    )
  );
}
