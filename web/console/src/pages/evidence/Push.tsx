import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { Badge, Bullets, Button, capital, Card, count, duration, Facts, Loaded, Notice, Outside, Page, Prose, Reasons, Table, Time, type Column } from '../../ui';
import { Counts, outcomes, suiteName } from './outcomes';

const atATime = 200;

const columns: Column<Schemas['EvidenceTest']>[] = [
  {
    header: 'Test',
    cell: ({ title, file, project, message }) => (
      <div className="max-w-2xl wrap-anywhere">
        <b className="font-medium">{title}</b>
        <p className="text-[13px] text-soft">{[file, project].filter(Boolean).join(' · ')}</p>
        {message && <pre className="mt-1 rounded-md bg-well px-2 py-1 text-xs whitespace-pre-wrap">{message}</pre>}
      </div>
    ),
  },
  { header: 'Outcome', cell: ({ outcome }) => <Badge tone={outcomes[outcome].tone}>{capital(outcomes[outcome].label)}</Badge> },
  { header: 'Markers', cell: ({ markers }) => markers?.join(', ') },
  { header: 'Took', right: true, cell: ({ duration_ms }) => duration_ms !== undefined && <span className="whitespace-nowrap">{duration(duration_ms)}</span> },
];

export function Push({ id }: { id: string }): ReactNode {
  const push = useQuery({ queryKey: ['evidence', id], queryFn: () => must(api.GET('/api/evidence/{id}', { params: { path: { id } } })) });
  const { data } = push;
  return (
    <Page title={data ? suiteName(data.suite) : 'Push'} back={{ href: '/coverage/ci', label: 'Evidence from CI' }} badge={data && <Counts counts={data.counts} />} lead={data && <>Reported by {data.by}, <Time at={data.at} exact />. Clickwright did not see these tests run.</>}>
      <Loaded query={push}>{(pushed) => <Shown push={pushed} />}</Loaded>
    </Page>
  );
}

function Shown({ push }: { push: Schemas['Pushed'] }): ReactNode {
  const [shown, setShown] = useState(atATime);
  const tests = push.tests ?? [];
  const moreErrors = push.left_out?.errors;
  return (
    <>
      {!push.current && <Notice title="The coverage does not go by this run"><Prose>{push.why}</Prose></Notice>}
      {!!push.gaps?.length && <Notice tone="wary" title="Its run is not whole, so its passes are incomplete"><Reasons items={push.gaps} /></Notice>}
      {!!push.errors?.length && <Notice tone="bad" title="Errors outside the tests"><Bullets items={push.errors} />{!!moreErrors && `${count(moreErrors, 'more was', 'more were')} left out.`}</Notice>}
      {!!push.problems?.length && (
        <Notice tone="wary" title={`${count(push.untied ?? push.problems.length, 'marker proves', 'markers prove')} nothing`}>
          <Bullets items={push.problems.map(({ marker, message, test }) => <><code>{marker}</code>: <Prose>{message}</Prose>{test && <> (<q>{test}</q>)</>}</>)} />
        </Notice>
      )}
      {!!push.unlisted && (
        <Notice tone="info" title={`${count(push.unlisted, 'test was', 'tests were')} left out of this list`}>
          They still count for their markers. {push.left_out?.tests && <Counts counts={push.left_out.tests} />}
        </Notice>
      )}
      <Card title="About this push">
        <Facts
          facts={[
            ['Run', (push.run || push.link) && <><Outside href={push.link}>{push.run || push.link}</Outside>{!!push.attempt && `, attempt ${push.attempt}`}</>],
            ['Branch', push.branch],
            ['Commit', push.commit && <code className="wrap-anywhere">{push.commit}</code>],
            ['Shard', push.shards?.map(({ index, total }) => `${index} of ${total}`).join(', ')],
            ['Began', <><Time at={push.started} exact />{push.undated && ', going by its file, as the report has no time'}</>],
            ['Format', push.formats?.join(', ')],
            ['Tied to', count(push.tied, 'approved version')],
          ]}
        />
      </Card>
      {tests.length > 0 && (
        <Card flush title="Tests" lead="The worst come first. A flaky one passed only on a retry, and one that was skipped proved nothing.">
          <Table label="Tests" rows={tests.slice(0, shown)} columns={columns} />
          {shown < tests.length && <div className="border-t p-2 text-center"><Button tone="quiet" onClick={() => setShown(shown + atATime)}>Show more</Button></div>}
        </Card>
      )}
    </>
  );
}
