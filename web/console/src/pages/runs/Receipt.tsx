import { useQuery } from '@tanstack/react-query';
import { Download, KeyRound, ReceiptText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { Actions, Bullets, Button, ButtonLink, Code, count, Dialog, Facts, Loaded, StatusBadge, Time, words } from '../../ui';

const uses = { ran: 'Ran', made: 'Made', 'tried-changes': 'Tried changes to' };

/** A receipt is signed when it is first asked for, so nothing asks before the button does. */
export function Receipt({ id }: { id: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const statement = useQuery({ queryKey: ['run', id, 'statement'], enabled: open, queryFn: () => must(api.GET('/api/runs/{id}/statement', { params: { path: { id } } })) });
  const file = `${id}.receipt.json`;
  return (
    <>
      <Button icon={ReceiptText} onClick={() => setOpen(true)}>Receipt</Button>
      {open && (
        <Dialog wide title="The signed receipt" onClose={() => setOpen(false)}>
          <p className="text-soft">It says what ran, what it wrote and how it ended. It shows no input and no output, so it can be handed to somebody outside.</p>
          <Loaded query={statement}>
            {(said) => (
              <>
                <Statement said={said} />
                <Code label="the command that checks it offline">{`clickwright verify ${file} --key signing-keys.pem`}</Code>
                <Actions className="justify-end">
                  <ButtonLink icon={KeyRound} href="/api/signing-keys.pem" download="signing-keys.pem">Download the public keys</ButtonLink>
                  <ButtonLink tone="primary" icon={Download} href={`/api/runs/${id}/receipt`} download={file}>Download the receipt</ButtonLink>
                </Actions>
              </>
            )}
          </Loaded>
        </Dialog>
      )}
    </>
  );
}

const digest = (sha256: string | undefined): ReactNode => sha256 && <code className="block text-soft wrap-anywhere">{sha256}</code>;

const decided = (decision: Schemas['Decided'] | undefined): ReactNode => decision && <>{words(decision.verdict)}{decision.by && `, by ${decision.by}`}, <Time at={decision.at} exact /></>;

function Statement({ said }: { said: Schemas['Statement'] }): ReactNode {
  const { connector, test, writes, artifacts } = said;
  return (
    <Facts
      facts={[
        ['Outcome', <StatusBadge status={said.status} kind={said.kind} />],
        ['Stopped at', said.failed_step],
        ['Connector', connector && <>{connector.use && uses[connector.use]} {connector.id} {connector.version}{digest(connector.sha256)}</>],
        ['Test', test && <>Against <span className="wrap-anywhere">{test.url}</span>{digest(test.sha256)}</>],
        ['Wrote', <>{words(said.wrote)}<Bullets items={writes?.map(({ method, host, at }) => <>{method} {host}, <Time at={at} exact /></>)} /></>],
        ['Earlier tries', !!test?.earlier_writes && `${count(test.earlier_writes, 'write')}, on which a pass may rest`],
        ['Caller', said.caller],
        ['Account', said.account],
        ['Approval', decided(said.approval)],
        ['Settled', decided(said.settled)],
        ['Ended', <Time at={said.ended} exact />],
        ['Signed', <Time at={said.issued} exact />],
        ['Salted digests of', Object.keys(said.salted ?? {}).join(', ')],
        ['Files', !!artifacts?.length && (
          <details>
            <summary>{count(artifacts.length, 'file')}</summary>
            <Bullets items={artifacts.map(({ name, sha256 }) => <>{name}{digest(sha256) ?? ', which was lost'}</>)} />
          </details>
        )],
        ['Replaces the receipt', digest(said.supersedes)],
      ]}
    />
  );
}
