import { skipToken, useQuery } from '@tanstack/react-query';
import { Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must, type Schemas } from '../../api/client';
import { ButtonLink, Card, Facts, Failure, Loaded, Notice, Page, Prose, Reasons, Tabs, Time, Typed, useParam, words } from '../../ui';
import { Pulls } from '../github/Pulls';
import { Share } from '../proofs/Share';
import { Below } from './Below';
import { ContentView } from './Content';
import { Decisions, Refusals, Retire } from './Decide';
import { LastResults } from './LastResults';
import { Review } from './Model';
import { RunIt } from './RunIt';
import { kinds, Named, Status, type Detail } from './words';

const versionOf = (ref: string | undefined): number => Number(ref?.split('@')[1] ?? 0);

export function Item({ item, stale }: { item: Detail; stale: Error | null }): ReactNode {
  const { key, kind, draft, approved, retired } = item;
  const [asked] = useParam('version');
  const newest = versionOf(approved?.ref);
  const current = asked || (draft ? 'draft' : String(newest));
  const tabs = [
    ...(draft ? [{ id: 'draft', label: 'Draft', href: `/requirements/${key}` }] : []),
    ...Array.from({ length: newest }, (_, back) => ({ id: String(newest - back), label: `Version ${newest - back}`, href: `/requirements/${key}?version=${newest - back}` })),
  ];
  const inForce = !!approved && !retired;
  return (
    <Page
      title={[key, (draft ?? approved)?.title].filter(Boolean).join(': ')}
      back={{ href: '/requirements', label: 'Requirements' }}
      badge={<Status item={item} />}
      lead={<>{kinds[kind].one}{item.above?.map((above, index) => <span key={above.key}>{index ? ', ' : ' for '}<Named item={above} /></span>)}</>}
      actions={
        <>
          {item.actions.edit.allowed && <ButtonLink icon={Pencil} href={`/requirements/${key}/edit`}>Edit</ButtonLink>}
          {kind === 'requirement' && inForce && <Share kind="requirement" subject={key} />}
          <Retire item={item} />
        </>
      }
    >
      <Failure title="This may be out of date" error={stale} />
      {retired && <Notice title={<>Retired by {retired.by}, <Time at={retired.at} /></>}><Typed>{retired.note}</Typed><p>It counts for nothing until another version is approved.</p></Notice>}
      <OutOfDate item={item} />
      {tabs.length > 1 && <Tabs label="Versions" tabs={tabs} current={current} />}
      {tabs.length === 0 && <Notice title="Its draft was discarded">It has no approved version.</Notice>}
      {current === 'draft' && draft ? <Draft item={item} draft={draft} /> : tabs.length > 0 && <Version item={item} number={current} />}
      <Decisions item={item} offered={current === 'draft'} />
      {inForce && <LastResults item={item} />}
      {kind === 'automation' && tabs.length > 0 && <RunIt item={item} />}
      {kind !== 'automation' && approved && <Below item={item} />}
      {kind === 'requirement' && tabs.length > 0 && <Review key={(draft ?? approved)?.digest} id={key} draft={!!draft} />}
      {kind === 'automation' && approved && <Pulls automation={key} offered={inForce && !item.out_of_date?.length ? approved.ref : undefined} />}
      <History item={item} />
      <Refusals item={item} />
    </Page>
  );
}

function OutOfDate({ item: { key, out_of_date, remedy, actions } }: { item: Detail }): ReactNode {
  // Where the remedy is a command that edits, there is a button for it here.
  const edits = remedy?.includes('`clickwright');
  return (
    !!out_of_date?.length && (
      <Notice tone="wary" title="It is out of date, so no pass counts for it" actions={edits && actions.edit.allowed && <ButtonLink small href={`/requirements/${key}/edit`}>Bring it up to date</ButtonLink>}>
        <Reasons items={out_of_date} />
        <p><Prose>{edits ? 'Check it against what is in force, save it as a draft, and have that approved.' : (remedy ?? 'Its draft is up to date, and has to be approved.')}</Prose></p>
      </Notice>
    )
  );
}

function ProofOf({ proof }: { proof: Schemas['ChainProof'] }): ReactNode {
  return <>{proof.brought_in ? 'A receipt that was brought in' : <Link className="link" href={`/runs/${proof.run_id}`}>A passing run</Link>}, <Time at={proof.at} /></>;
}

function Draft({ item, draft }: { item: Detail; draft: Schemas['ChainDraft'] }): ReactNode {
  return (
    <Card title={`Draft of version ${versionOf(item.approved?.ref) + 1}`} lead={<>By {draft.authors?.join(', ')}, last edited <Time at={draft.edited} />.{draft.agent && ' A model or an agent wrote some of it.'}</>}>
      {draft.reason && <Notice tone="wary" title={draft.status === 'sent_back' ? 'It was sent back' : 'It was sent back before'}><Typed>{draft.reason}</Typed></Notice>}
      {!!item.weaker?.length && <Notice tone="wary" title="It proves less than the approved version"><Reasons items={item.weaker} /></Notice>}
      <ContentView id={item.key} content={draft} before={item.approved} />
      {item.kind === 'automation' && <p><span className="text-soft">Proven by:</span> {item.proof ? <ProofOf proof={item.proof} /> : <span className="text-wary">No passing run yet</span>}</p>}
    </Card>
  );
}

function Version({ item: { key, approved, retired, marker }, number }: { item: Detail; number: string }): ReactNode {
  const newest = approved?.ref === `${key}@${number}`;
  const older = useQuery({
    queryKey: ['chain', 'version', key, number],
    queryFn: newest ? skipToken : () => must(api.GET('/api/chain/{key}/versions/{version}', { params: { path: { key, version: number } } })),
  });
  const show = (version: Schemas['ChainVersion']): ReactNode => (
    <Card title={`Version ${number}${!newest ? ', since replaced' : retired ? ', retired' : ', in force'}`} lead={<>By {version.authors?.join(', ')}. Approved by {version.approved_by}, <Time at={version.approved_at} exact />.</>}>
      <ContentView id={key} content={version} />
      {(version.note || version.proof || (newest && marker)) && (
        <div className="border-t pt-4 sm:[&>dl]:grid-cols-[8.5rem_minmax(0,1fr)]">
          <Facts
            facts={[
              ['Approver’s note', version.note && <Typed>{version.note}</Typed>],
              ['Approved with', version.proof && <ProofOf proof={version.proof} />],
              ['Marker', newest && marker && <><code className="select-all">{marker}</code> <span className="text-soft">in a test’s title ties your CI’s results to this version.</span></>],
            ]}
          />
        </div>
      )}
    </Card>
  );
  return newest && approved ? show(approved) : <Loaded query={older}>{show}</Loaded>;
}

function History({ item: { history } }: { item: Detail }): ReactNode {
  return (
    <Card title="History" lead={history?.length === 200 && 'The last 200 changes.'}>
      <ol aria-label="History" tabIndex={0} className="flex max-h-72 flex-col gap-2 overflow-y-auto">
        {history?.map(({ action, version, by, at, note }, index) => (
          <li key={index} className="flex flex-wrap justify-between gap-x-4">
            <span className="min-w-0 flex-1 basis-56"><b className="font-medium">{words(action)}{!!version && ` version ${version}`}</b> by {by}{note && <>: <q className="wrap-anywhere">{note}</q></>}</span>
            <span className="text-[13px] text-soft"><Time at={at} /></span>
          </li>
        ))}
      </ol>
    </Card>
  );
}
