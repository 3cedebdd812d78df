import { useMutation, useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { api, must, queries, type Schemas } from '../api/client';
import { Button, Card, Failure, Form, Loading, TextField } from '../ui';
import { Brand } from './Shell';

/** Takes a one-time link's code out of the address. It is in the fragment, which no server log or link preview sees. */
export function takeCode(): string {
  const code = new URLSearchParams(location.hash.slice(1)).get('signin') ?? '';
  if (code) history.replaceState(null, '', location.pathname + location.search);
  return code;
}

export function SignIn({ code, onDone }: { code?: string; onDone?: () => void }): ReactNode {
  const { mutate, error, isPending } = useMutation({
    mutationFn: (body: Schemas['Credential']) =>
      must(api.POST('/api/session', { body })).catch(async (refusal: Error) => {
        // People open the link again to get back to a console that they are still signed in to.
        const session = body.code ? await must(api.GET('/api/session')) : undefined;
        if (session?.identity) return session;
        throw refusal;
      }),
    onSuccess: ({ identity }) => {
      // What the last person saw is not the next one's to see.
      queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'me' });
      queries.setQueryData(['me'], identity);
      onDone?.();
    },
  });
  useEffect(() => {
    if (code) mutate({ code });
  }, [code, mutate]);
  const welcome = useQuery({ queryKey: ['try'], enabled: !code, queryFn: () => must(api.GET('/api/try')) });

  return (
    <main className="mx-auto flex min-h-dvh max-w-sm flex-col justify-center gap-6 p-5 pb-24">
      <title>Sign in · Clickwright</title>
      <Brand />
      <Card>
        <h1 className="text-xl font-semibold tracking-tight">Sign in</h1>
        {code && !error && isPending ? (
          <Loading>Signing in…</Loading>
        ) : (
          <Form onSubmit={({ token = '' }) => mutate({ token: token.trim() })}>
            <Failure error={error} />
            <TextField label="Token" name="token" type="password" autoComplete="current-password" required autoFocus hint="An administrator makes one for you under Settings." />
            <Button type="submit" tone="primary" busy={isPending}>Sign in</Button>
          </Form>
        )}
      </Card>
      <p className="text-soft">
        If you run this server, open the link that it printed when it started. The <a className="link" href="/docs">API reference</a> needs no sign-in.
        {welcome.data?.open && <> Nor does <a className="link" href="/try">having a test written</a>.</>}
      </p>
    </main>
  );
}
