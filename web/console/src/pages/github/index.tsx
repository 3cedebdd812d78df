import { useMutation } from '@tanstack/react-query';
import { useEffect, useState, type ReactNode } from 'react';
import { Redirect } from 'wouter';
import { api, must } from '../../api/client';
import { Failure, Loading, Page } from '../../ui';

const settings = '/settings/github';

/** Where GitHub leads back to. Its code works once, so it is taken out of the address. */
export default function GitHubReturn(): ReactNode {
  const [reply] = useState(location.search);
  const { mutate, error, isSuccess } = useMutation({ mutationFn: () => must(api.PUT('/api/github', { body: { reply } })) });
  useEffect(() => {
    if (!reply) return;
    history.replaceState(null, '', location.pathname);
    mutate();
  }, [reply, mutate]);
  if (!reply || isSuccess) return <Redirect replace to={settings} />;
  return (
    <Page title="Connect to GitHub" back={{ href: settings, label: 'Settings' }}>
      {error ? <Failure title="The repository was not connected" error={error} /> : <Loading>Asking GitHub…</Loading>}
    </Page>
  );
}
