import { useQuery } from '@tanstack/react-query';
import { Ban, Download, ReceiptText } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must } from '../../api/client';
import { useRunEvents } from '../../api/events';
import { Button, ButtonLink, Card, Confirm, Failure, Loaded, Page, saveFile, StatusBadge, Time } from '../../ui';
import { Feed } from '../live/Feed';
import { testFile } from '../tests/data';
import { Result } from '../tests/Result';

export function Written({ handle }: { handle: string }): ReactNode {
  const params = { path: { handle } };
  const test = useQuery({
    queryKey: ['try', handle],
    queryFn: () => must(api.GET('/api/try/{handle}', { params })),
    // A server keeps only so many streams open, and this page may not get one.
    refetchInterval: ({ state }) => !!state.data && !state.data.answer && 5000,
  });
  const running = test.data && !test.data.answer;
  const progress = useRunEvents(running ? handle : undefined, undefined, '/api/try');
  return (
    <Page
      title="Your test"
      back={{ href: '/try', label: 'Another test' }}
      badge={test.data && <StatusBadge status={test.data.status} kind="test" />}
      lead={test.data && <>Keep this page’s address: it is the only way back, and whoever has it can read the result. It ends <Time at={test.data.expires} exact />.</>}
      actions={running && <Confirm tone="danger" icon={Ban} label="Stop" title="Stop writing this test?" action={() => must(api.POST('/api/try/{handle}/cancel', { params }))}>It still counts as one of today’s.</Confirm>}
    >
      <Loaded query={test}>
        {({ answer, code }) => (answer ? (
          <Card>
            <Result
              answer={answer}
              code={code}
              actions={code && (
                <>
                  <Button small icon={Download} onClick={() => saveFile(testFile, code)}>Download the test</Button>
                  <ButtonLink small icon={ReceiptText} href={`/api/try/${handle}/receipt`} download="receipt.json">Download the receipt</ButtonLink>
                </>
              )}
            />
            {code && (
              <p className="text-[13px] text-soft">
                The code opens pages by their path, so set <code>baseURL</code> where you run it. The receipt can be checked offline against{' '}
                <a className="link" href="/api/signing-keys.pem" download="signing-keys.pem">this server’s public keys</a>.
                {answer.status === 'ok' && ' With both files, a member can bring the test into a project.'}
              </p>
            )}
          </Card>
        ) : (
          <>
            <Failure error={progress.error} title="Its progress cannot be shown, and it goes on" />
            <Card flush title="Writing and proving it" lead="This takes up to five minutes."><Feed {...progress} /></Card>
          </>
        ))}
      </Loaded>
    </Page>
  );
}
