import { useQuery } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, must } from '../api/client';
import { MeContext } from '../api/me';
import { Failure, Loading } from '../ui';
import { PublicShell, Shell } from './Shell';
import { SignIn, takeCode } from './SignIn';
import { View } from './View';

export function App(): ReactNode {
  const [path] = useLocation();
  const [code, setCode] = useState(takeCode);
  const me = useQuery({ queryKey: ['me'], enabled: !code, queryFn: async () => (await must(api.GET('/api/session'))).identity ?? null });
  // A link that is pasted over the sign-in page changes only the fragment, and loads nothing.
  useEffect(() => {
    const take = (): void => setCode(takeCode());
    addEventListener('hashchange', take);
    return () => removeEventListener('hashchange', take);
  }, []);

  if (code) return <SignIn code={code} onDone={() => setCode('')} />;
  if (me.data) {
    return (
      <MeContext value={me.data}>
        <Shell><View /></Shell>
      </MeContext>
    );
  }
  if (/^\/(docs$|try(\/|$))/.test(path) && !me.isPending) return <PublicShell><View /></PublicShell>;
  if (me.data === null) return <SignIn />;
  return <main className="mx-auto max-w-lg p-6">{me.error ? <Failure title="The console cannot start" error={me.error} retry={me.refetch} /> : <Loading />}</main>;
}
