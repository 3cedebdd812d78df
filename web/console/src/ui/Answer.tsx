import type { ReactNode } from 'react';
import { local, type Answer, type Schemas } from '../api/client';
import { statuses } from './Badge';
import { ButtonLink } from './Button';
import { Prose } from './format';
import { Notice } from './States';
import { Value } from './Value';

const wrote: Record<string, string> = { yes: 'the site was changed', no: 'nothing was changed on the site', maybe: 'the site may have been changed' };

/** How a run ended: its status and whether it wrote, then its outputs, or why it failed. */
export function AnswerView({ answer, linkRun = true, title, actions }: { answer: Answer; linkRun?: boolean; title?: string; actions?: ReactNode }): ReactNode {
  const status = statuses[answer.status];
  const picture = answer.screenshot && local(answer.screenshot);
  const approval = answer.status === 'held' && answer.approval_id;
  const run = linkRun && answer.run_id;
  const more = answer.problems?.filter(({ message }) => !answer.message?.includes(message)) ?? [];
  const links = (approval || run || actions) && (
    <>
      {actions}
      {approval && <ButtonLink small href={`/approvals/${approval}`}>Open the approval</ButtonLink>}
      {run && <ButtonLink small href={`/runs/${run}`}>Open the run</ButtonLink>}
    </>
  );
  return (
    <div className="flex flex-col gap-4">
      <Notice tone={status?.tone} title={title ?? `${status?.label ?? answer.status}${answer.status === 'queued' ? '' : `: ${wrote[answer.wrote]}`}`} actions={links}>
        {/* The message of a held call ends in a command, for which there is a button here. */}
        <Prose>{approval ? answer.message?.replace(/ Nothing was sent to the site: ask an approver.*/, '') : answer.message}</Prose>
        {more.length > 0 && <ul className="list-disc pl-5">{more.map((problem, index) => <li key={index}>{problem.line && `Line ${problem.line}: `}{problem.message}</li>)}</ul>}
        {answer.healed && <p>The site had changed, and the connector was repaired on the way as {answer.version}.</p>}
      </Notice>
      {answer.outputs && Object.keys(answer.outputs).length > 0 && <Value value={answer.outputs} />}
      {answer.request && <RequestView request={answer.request} />}
      {picture && <img src={picture} alt="The page where the run stopped" className="w-full max-w-2xl rounded-lg border" />}
    </div>
  );
}

/** The notes and the writes of an agent, a script or a test. */
export function ReportView({ report }: { report: Answer['report'] }): ReactNode {
  return (
    <>
      {report?.notes?.map((note, index) => <p key={index}><Prose>{note}</Prose></p>)}
      {report?.writes?.map((write, index) => (
        <div key={index}>
          <p className="mb-1 text-soft">Write {index + 1}: {write.fate}</p>
          <RequestView request={write} />
        </div>
      ))}
    </>
  );
}

/** A write, field by field. */
export function RequestView({ request }: { request: Schemas['Request'] }): ReactNode {
  return (
    <div className="overflow-clip rounded-lg border">
      <p className="bg-well px-4 py-2 font-mono text-[13px] wrap-anywhere"><b>{request.method}</b> {request.url}</p>
      <dl>
        {request.fields?.map(({ name, value }, index) => (
          <div key={index} className="gap-4 border-t px-4 py-2 sm:grid sm:grid-cols-[minmax(0,1fr)_minmax(0,2fr)] sm:items-baseline">
            <dt className="font-mono text-[13px] text-soft wrap-anywhere">{name}</dt>
            <dd className="font-medium"><Value value={value} /></dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
