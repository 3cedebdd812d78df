import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { Badge, Card, Checkbox, count, Facts, FormDialog, Loaded, names, Notice, Outside, TextField } from '../../ui';
import { Missing } from '../tests/Missing';
import { useGrants } from './rights';

type Settings = Schemas['VisitorSettings'];

const numbers: { name: Exclude<keyof Settings, 'open' | 'proxies'>; label: string; max?: number }[] = [
  { name: 'per_minute', label: 'Each visitor, a minute' },
  { name: 'per_day', label: 'Each visitor, a day' },
  { name: 'all_per_minute', label: 'All together, a minute' },
  { name: 'all_per_day', label: 'All together, a day' },
  { name: 'at_once', label: 'Tests at once', max: 4 },
  { name: 'keep_hours', label: 'Hours that a test is kept', max: 720 },
];

export function Visitors(): ReactNode {
  const grants = useGrants();
  const settings = useQuery({ queryKey: ['settings', 'visitors'], queryFn: () => must(api.GET('/api/visitors')) });
  const page = `${location.origin}/try`;
  return (
    <Card title="Visitors" lead="People with no account can have a test of a public site written. They spend your model’s tokens." actions={grants && settings.data && <Change was={settings.data} />}>
      <Loaded query={settings}>
        {(set) => (
          <>
            {set.open && <Missing model />}
            <Facts
              facts={[
                ['Now', set.open ? <Badge tone="good">Open</Badge> : <Badge>Closed</Badge>],
                ['Their page', set.open && <Outside href={page}>{page}</Outside>],
                ['Each visitor', `${count(set.per_minute ?? 0, 'test')} a minute, and ${set.per_day} a day`],
                ['All together', `${count(set.all_per_minute ?? 0, 'test')} a minute, ${set.all_per_day} a day, and ${set.at_once} at once`],
                ['Kept for', count(set.keep_hours ?? 0, 'hour')],
                ['Proxies', set.proxies?.join(', ') || 'None. Behind a proxy, all visitors count as one.'],
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Change({ was }: { was: Settings }): ReactNode {
  const save = (values: Record<string, string>): Promise<Settings> =>
    must(api.PUT('/api/visitors', { body: { open: values.open === 'on', proxies: names(values.proxies), ...Object.fromEntries(numbers.map(({ name }) => [name, Number(values[name])])) } }));
  return (
    <FormDialog tone="primary" label="Change" title="Tests for visitors" submit="Save" save={save}>
      <Checkbox name="open" label="Open to visitors" defaultChecked={was.open} />
      <Notice tone="wary">Strangers choose the pages that this server’s browser opens. Open it only on a server that runs as an ordinary user, in a container with limits, and holds no account that matters.</Notice>
      <div className="grid grid-cols-2 items-end gap-3">
        {numbers.map(({ name, label, max }) => <TextField key={name} name={name} label={label} type="number" min={1} max={max} required defaultValue={was[name]} />)}
      </div>
      <TextField name="proxies" label="Proxies" defaultValue={was.proxies?.join(', ')} hint="The addresses or ranges whose X-Forwarded-For is believed, such as 10.0.0.0/24." />
    </FormDialog>
  );
}
