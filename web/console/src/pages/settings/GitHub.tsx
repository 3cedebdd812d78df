import { useMutation } from '@tanstack/react-query';
import { ExternalLink, GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { Actions, Button, ButtonLink, Card, Confirm, Empty, Facts, Failure, FormDialog, Loaded, Notice, Prose, TextField, Time } from '../../ui';
import { useGitHub } from '../github/data';
import { Pulls } from '../github/Pulls';

export function GitHub(): ReactNode {
  const status = useGitHub();
  return (
    <>
      <Card title="GitHub" lead="Opens a pull request with an approved test, keeps a note of its evidence there, and drafts a requirement from an issue." actions={status.data?.configured && status.data.connect.allowed && <Connect was={status.data.link} />}>
        <Loaded query={status}>
          {(now) => (now.link ? (
            <Connected status={now} link={now.link} />
          ) : now.configured ? (
            <Empty icon={GitPullRequest} title="No repository is connected">{now.connect.allowed ? 'A project has one. You have to administer it on GitHub too.' : <Prose>{now.connect.why}</Prose>}</Empty>
          ) : (
            <Empty icon={GitPullRequest} title="This server has no GitHub App">
              <Prose>Whoever runs it registers one on GitHub, and sets `CLICKWRIGHT_GITHUB_CLIENT_ID`, `CLICKWRIGHT_GITHUB_CLIENT_SECRET` and `CLICKWRIGHT_GITHUB_KEY`.</Prose>
            </Empty>
          ))}
        </Loaded>
      </Card>
      {status.data?.link && <Pulls />}
    </>
  );
}

function Connected({ status, link }: { status: Schemas['GitHubStatus']; link: Schemas['GitHubConnection'] }): ReactNode {
  const checking = useMutation({ mutationFn: () => must(api.POST('/api/github/check')) });
  return (
    <>
      {link.problem && !checking.error && <Notice tone="bad" title="Its last use was refused"><Prose>{link.problem}</Prose></Notice>}
      <Facts
        facts={[
          ['Repository', <b className="font-semibold wrap-anywhere">{link.repository}</b>],
          ['Tests go in', <code>{link.folder}</code>],
          ['Connected', <>By {link.connected_by}, who is {link.login} on GitHub, <Time at={link.connected_at} /></>],
          ['Webhooks', status.webhooks ? 'Taken, where they are signed' : 'Refused, as the server has no secret for them. A push is seen at the next update of a note.'],
        ]}
      />
      <Actions>
        {status.use.allowed && <Button busy={checking.isPending} onClick={() => checking.mutate()}>Check it now</Button>}
        {status.connect.allowed && (
          <Confirm tone="danger" label="Disconnect" title={`Disconnect ${link.repository}?`} action={() => must(api.DELETE('/api/github'))}>
            Its pull requests stay, and their notes are no longer updated. The App stays installed until you remove it on GitHub.
          </Confirm>
        )}
      </Actions>
      <Failure error={checking.error} title="It cannot be used" />
      {checking.data && !link.problem && <Notice tone="good">The App can use the repository, and has no permission beyond its ceiling.</Notice>}
    </>
  );
}

function Connect({ was }: { was?: Schemas['GitHubConnection'] }): ReactNode {
  const label = was ? 'Connect another' : 'Connect a repository';
  const steps = ({ install_url, authorize_url, expires }: Schemas['GitHubInvitation']): ReactNode => (
    <ol className="flex list-decimal flex-col gap-4 pl-5">
      <li>
        <p className="mb-2">Install the App on the repository, unless it is there already.</p>
        <ButtonLink outside icon={ExternalLink} href={install_url}>Install the App</ButtonLink>
      </li>
      <li>
        <p className="mb-2">Show that you administer the repository. GitHub leads back here. The link works once, and ends <Time at={expires} />.</p>
        <a className="link" href={authorize_url} rel="noreferrer">Sign in to GitHub, and finish</a>
      </li>
    </ol>
  );
  return (
    <FormDialog tone={was ? 'plain' : 'primary'} label={label} title={label} submit="Next" after={steps} save={({ repository = '', folder }) => must(api.POST('/api/github/setups', { body: { repository, folder, console: true } }))}>
      <p className="text-soft">Each of the project’s teachers can then open pull requests there, and read its issues.</p>
      <TextField name="repository" label="Repository" placeholder="acme/shop" required />
      <TextField name="folder" label="Folder for the tests" required defaultValue={was?.folder ?? 'tests'} />
    </FormDialog>
  );
}
