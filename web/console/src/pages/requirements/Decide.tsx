import { useMutation } from '@tanstack/react-query';
import { Archive, Check, Send, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, must } from '../../api/client';
import { useMayAll } from '../../api/me';
import { Actions, Button, Facts, Failure, FormDialog, Notice, Prose, Reasons, TextArea, words } from '../../ui';
import { ContentView } from './Content';
import type { Detail } from './words';

function ruling(key: string, verb: 'approve' | 'send-back' | 'discard' | 'retire'): (values: Record<string, string>) => Promise<unknown> {
  return ({ digest, note }) => must(api.POST(`/api/chain/{key}/${verb}`, { params: { path: { key } }, body: { digest, note } }));
}

/** Keeps the item as it was when a form opened, and gives the form its digest. So a later edit makes the decision fail. */
function Pinned({ item, of = 'draft', children }: { item: Detail; of?: 'draft' | 'approved'; children?: (item: Detail) => ReactNode }): ReactNode {
  const [pinned] = useState(item);
  return <><input type="hidden" name="digest" value={pinned[of]?.digest} />{children?.(pinned)}</>;
}

/** What can be done with the draft. It stays when the draft goes, so that a form which is open can say so. */
export function Decisions({ item, offered }: { item: Detail; offered: boolean }): ReactNode {
  const { key, draft, actions } = item;
  const submitting = useMutation({ mutationFn: (digest: string) => must(api.POST('/api/chain/{key}/submit', { params: { path: { key } }, body: { digest } })) });
  const [step, next] = draft?.status === 'submitted' ? ['approve', actions.approve] : ['submit', actions.submit];
  const inRole = useMayAll()(step === 'approve' ? 'approve' : 'teach');
  const may = (action: keyof typeof actions): boolean => offered && actions[action].allowed;
  const shown = ({ draft: read, approved, weaker }: Detail): ReactNode => read && (
    <>
      <p data-autofocus tabIndex={-1}>Exactly this becomes a version that never changes.{approved && ' What hangs on the version before it will be out of date.'}</p>
      {!!weaker?.length && <Notice tone="wary" title="It proves less than the approved version"><Reasons items={weaker} /></Notice>}
      <div className="rounded-lg border p-4"><ContentView id={key} content={read} before={approved} /></div>
    </>
  );
  return (
    <>
      {offered && draft && !next.allowed && (
        inRole ? <Notice title={`You cannot ${step} this`}><Prose>{next.why}</Prose></Notice> : <Notice title={step === 'approve' ? 'It waits for an approver' : 'It waits for a teacher to submit it'} />
      )}
      <Failure error={submitting.error} title="It was not submitted" />
      <Actions className="justify-end empty:hidden">
        <FormDialog offered={may('discard')} tone="danger" label="Discard the draft" title={`Discard the draft of ${key}?`} submit="Discard" save={ruling(key, 'discard')}>
          <Pinned item={item} />
          <p>Its text is lost. Approved versions stay.</p>
        </FormDialog>
        <FormDialog offered={may('send_back')} icon={Undo2} label="Send back" title={`Send ${key} back?`} submit="Send it back" save={ruling(key, 'send-back')}>
          <Pinned item={item} />
          <TextArea name="note" label="Reason" required maxLength={500} hint="Its authors see it, and it is kept in the history." />
        </FormDialog>
        <FormDialog offered={may('approve')} wide tone="primary" icon={Check} label="Approve" title={`Approve ${key}?`} submit="Approve this version" save={ruling(key, 'approve')}>
          <Pinned item={item}>{shown}</Pinned>
          <TextArea name="note" label="Note" rows={2} maxLength={500} hint="Optional. It is kept with the version." />
        </FormDialog>
        {may('submit') && draft && <Button tone="primary" icon={Send} busy={submitting.isPending} onClick={() => submitting.mutate(draft.digest)}>Submit for review</Button>}
      </Actions>
    </>
  );
}

export function Retire({ item }: { item: Detail }): ReactNode {
  return (
    <FormDialog offered={item.actions.retire.allowed} tone="danger" icon={Archive} label="Retire" title={`Retire ${item.key}?`} submit="Retire it" save={ruling(item.key, 'retire')}>
      <Pinned item={item} of="approved" />
      <p>It goes out of force, and what hangs on it will be out of date. Its versions and its history stay.</p>
      <TextArea name="note" label="Reason" required maxLength={500} />
    </FormDialog>
  );
}

/** Why the buttons that are missing are. */
export function Refusals({ item }: { item: Detail }): ReactNode {
  const refused = Object.entries(item.actions).filter(([, { allowed }]) => !allowed);
  return (
    refused.length > 0 && (
      <details>
        <summary className="text-soft hover:text-ink">What you cannot do here, and why</summary>
        <div className="mt-2"><Facts facts={refused.map(([action, { why }]) => [words(action), <Prose>{why}</Prose>])} /></div>
      </details>
    )
  );
}
