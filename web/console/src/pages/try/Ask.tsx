import { useQuery } from '@tanstack/react-query';
import { DoorClosed, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, must } from '../../api/client';
import { useOnce } from '../../api/once';
import { Actions, Button, Card, count, Empty, Failure, Form, Loaded, names, Notice, Page, Prose, TextArea, TextField } from '../../ui';
import { withScheme } from '../live/Screen';

export function Ask(): ReactNode {
  const [, go] = useLocation();
  const welcome = useQuery({
    queryKey: ['try'],
    queryFn: () => must(api.GET('/api/try')),
    refetchInterval: ({ state }) => !!state.data?.retry_after && state.data.retry_after * 1000,
  });
  const asking = useOnce({
    mutationFn: ({ url = '', goal = '', hosts }: Record<string, string>) => must(api.POST('/api/try', { body: { url: withScheme(url), goal, hosts: names(hosts) } })),
    onSuccess: ({ handle }) => go(`/try/${handle}`),
  });
  return (
    <Page title="Have a test written" lead="Say what a public site should do. You get a Playwright test that has really been run, and a signed receipt of that run.">
      <Loaded query={welcome}>
        {({ open, reason, per_day = 0, keep_hours = 0, max_goal }) => (open ? (
          <Card>
            <Form onSubmit={asking.mutate}>
              <TextField name="url" label="Address of the page" inputMode="url" placeholder="https://shop.example.com" required hint="It has to be public. The test does not sign in, and saves nothing there." />
              <TextArea name="goal" label="What to test" required maxLength={max_goal} placeholder={'Searching for "kettle" lists the Steel kettle.'} hint="One sentence, with the values that you expect. A model reads it." />
              <details>
                <summary className="text-soft hover:text-ink">More options</summary>
                <TextField name="hosts" label="Other hosts that the page needs" placeholder="api.example.com" hint="Up to 5. All others are closed to it." className="mt-3" />
              </details>
              <Failure error={asking.error} />
              {reason && reason !== asking.error?.message && <Notice tone="wary" title="No test can begin now"><Prose>{reason}</Prose></Notice>}
              <Actions>
                <Button type="submit" tone="primary" icon={Sparkles} busy={asking.isPending} disabled={!!reason}>Write the test</Button>
                <span className="text-[13px] text-soft">You have {count(per_day, 'test')} a day. Each is kept for {keep_hours % 24 ? count(keep_hours, 'hour') : count(keep_hours / 24, 'day')}.</span>
              </Actions>
            </Form>
          </Card>
        ) : (
          <Card flush><Empty icon={DoorClosed} title="This is closed to visitors">Sign in, or ask this server’s administrator to open it.</Empty></Card>
        ))}
      </Loaded>
    </Page>
  );
}
