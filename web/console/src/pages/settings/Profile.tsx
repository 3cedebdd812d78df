import { useQuery } from '@tanstack/react-query';
import { IdCard, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must } from '../../api/client';
import { Card, Confirm, Empty, FormDialog, Loaded, Table, TextField } from '../../ui';

const usual = [
  ...['name', 'first_name', 'last_name', 'email', 'phone', 'birth_date', 'company'],
  ...['home', 'work', 'billing'].flatMap((place) => ['street', 'city', 'region', 'postcode', 'country'].map((part) => `${place}.${part}`)),
  ...['name', 'number', 'expiry', 'cvc'].map((part) => `card.${part}`),
];

export function Profile(): ReactNode {
  const profile = useQuery({ queryKey: ['settings', 'profile'], queryFn: async () => (await must(api.GET('/api/profile'))).names ?? [] });
  const add = (
    <FormDialog tone="primary" icon={Plus} label="Set a value" title="Set a value" submit="Save" save={({ name = '', value = '' }) => must(api.POST('/api/profile', { body: { [name.trim()]: value } }))}>
      <TextField label="Name" name="name" required list="profile-names" hint="Such as email, home.city or card.number. A name that you have is replaced." />
      <datalist id="profile-names">{usual.map((name) => <option key={name} value={name} />)}</datalist>
      <TextField label="Value" name="value" required hint="Check it now. It is not shown again." />
    </FormDialog>
  );
  return (
    <Card flush title="Your profile" lead="Your one-off tasks fill forms from these. They are encrypted, and only their names are shown." actions={add}>
      <Loaded query={profile} empty={<Empty icon={IdCard} title="Your profile is empty">Set your address or a card once, and a task asks only for what is missing.</Empty>}>
        {(rows) => (
          <Table
            label="Profile"
            rows={rows}
            rowKey={(name) => name}
            columns={[
              { header: 'Name', cell: (name) => <code>{name}</code> },
              {
                header: 'Actions', bare: true, right: true,
                cell: (name) => (
                  <Confirm small tone="danger" label="Remove" aria-label={`Remove ${name}`} title={`Remove ${name}?`} action={() => must(api.DELETE('/api/profile/{name}', { params: { path: { name } } }))}>
                    A task that needs it will ask you for it.
                  </Confirm>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
