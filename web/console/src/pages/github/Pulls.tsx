import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { usePaged } from '../../api/paged';
import { Badge, Card, Confirm, Loaded, More, Outside, Table, words } from '../../ui';
import { Refs } from '../requirements/words';
import { useGitHub } from './data';

type Pull = Schemas['AutomationPull'];

/** The pull requests of one automation, or of all. `offered` is the version that one can be opened for. */
export function Pulls({ automation, offered }: { automation?: string; offered?: string }): ReactNode {
  const status = useGitHub().data;
  const pulls = usePaged<Pull>(['github', 'pulls', automation], async (_, offset) => (await must(api.GET('/api/github/pulls', { params: { query: { automation, offset } } }))).pulls ?? [], { size: 100 });
  if (!status?.link) return null;
  const open = offered && status.use.allowed && (
    <Confirm small icon={GitPullRequest} label="Open a pull request" title={`Open a pull request with ${offered}?`} action={() => must(api.POST('/api/github/pulls', { body: { automation: offered } }))}>
      Whoever can read {status.link.repository} sees the approved code, the titles of its case and requirements, and the approver’s name. A version has one pull request, however often you ask.
    </Confirm>
  );
  return (
    <Card flush title="Pull requests" lead={`In ${status.link.repository}`} actions={open}>
      <Loaded query={pulls} empty={<p className="px-4 py-4 text-soft sm:px-5">None yet. One can be opened from approved automation that is up to date.</p>}>
        {(rows) => (
          <Table
            label="Pull requests"
            rows={rows}
            columns={[
              { header: 'Pull request', cell: ({ number, url }) => (number ? <Outside href={url}>#{number}</Outside> : 'None was needed') },
              { header: 'Automation', cell: (pull) => <Refs refs={[pull.automation]} /> },
              { header: 'State', cell: ({ state }) => <Badge tone={state === 'open' ? 'info' : state === 'closed' ? 'neutral' : 'good'}>{state === 'present' ? 'In the default branch' : words(state)}</Badge> },
              { header: 'Code', cell: ({ exact, path }) => (exact ? <code className="wrap-anywhere">{path}</code> : <Badge tone="bad">Not the approved code</Badge>) },
            ]}
          />
        )}
      </Loaded>
      <More query={pulls} />
    </Card>
  );
}
