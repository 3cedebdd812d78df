import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { ExternalLink, Share2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { useMayAll } from '../../api/me';
import { Actions, Button, ButtonLink, Checkbox, Code, Dialog, Failure, Form, Loaded, Notice, SelectField, TextArea, TextField, Time, useSettled, words } from '../../ui';
import { SnapshotView } from './Snapshot';

type Subject = Pick<Schemas['ProofRequest'], 'kind' | 'subject'>;

export function Share(of: Subject): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    useMayAll()('approve') && (
      <>
        <Button icon={Share2} onClick={() => setOpen(true)}>Share</Button>
        {open && <Dialog wide title="Share a proof link" onClose={() => setOpen(false)}><Sharing of={of} onClose={() => setOpen(false)} /></Dialog>}
      </>
    )
  );
}

function Sharing({ of, onClose }: { of: Subject; onClose: () => void }): ReactNode {
  const [show, setShow] = useState<string[]>([]);
  const [title, setTitle] = useState('');
  const [note, setNote] = useState('');
  const sharing = useMutation({ gcTime: 0, mutationFn: (body: Schemas['ProofRequest']) => must(api.POST('/api/proofs', { body })) });
  const asked = { ...of, show, title: useSettled(title), note: useSettled(note) };
  const preview = useQuery({
    queryKey: ['proofs', 'preview', asked],
    enabled: !sharing.data,
    gcTime: 0,
    placeholderData: keepPreviousData,
    // It must not change unseen between being read and being shared.
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    queryFn: () => must(api.POST('/api/proofs/preview', { body: asked })),
  });
  // The parts stay while a preview fails, so that the one which made it fail can be taken out.
  const [parts, setParts] = useState<Schemas['ProofPart'][]>();
  if (!parts && preview.data?.parts) setParts(preview.data.parts);
  const digest = !preview.isFetching && !preview.error && asked.title === title && asked.note === note ? preview.data?.digest : undefined;

  if (sharing.data) {
    const { url = '', id, expires } = sharing.data;
    return (
      <>
        <Notice tone="wary" title="Copy the link now">It is not shown again. Anybody who has it can open the page until <Time at={expires} exact />, or until you revoke it.</Notice>
        <Code label="the link">{url}</Code>
        <Actions className="justify-end">
          <ButtonLink href={`/proofs/${id}`}>Manage it</ButtonLink>
          <ButtonLink outside icon={ExternalLink} href={url}>Open the page</ButtonLink>
          <Button tone="primary" autoFocus onClick={onClose}>Done</Button>
        </Actions>
      </>
    );
  }
  return (
    <Form onSubmit={({ expires_in, accept }) => digest && sharing.mutate({ ...asked, digest, expires_in, read_only: accept !== 'on' })}>
      <p data-autofocus tabIndex={-1} className="text-soft">A signed page that needs no account. It shows what the preview below does, and nothing else.</p>
      {parts && (
        <fieldset className="grid gap-x-4 gap-y-2 sm:grid-cols-2">
          <legend className="mb-1 font-medium">Also show</legend>
          {parts.map(({ name, shows }) => (
            <Checkbox key={name} label={words(name)} hint={shows} checked={show.includes(name)} onChange={({ target }) => setShow(target.checked ? [...show, name] : show.filter((other) => other !== name))} />
          ))}
        </fieldset>
      )}
      <div className="grid gap-4 sm:grid-cols-2">
        <TextField label="Title (optional)" value={title} onChange={({ target }) => setTitle(target.value)} />
        <SelectField label="Expires" name="expires_in" defaultValue="14d">
          <option value="1d">In a day</option>
          <option value="14d">In 14 days</option>
          <option value="90d">In 90 days</option>
          <option value="365d">In a year</option>
        </SelectField>
      </div>
      <TextArea label="Note for the reader (optional)" rows={2} value={note} onChange={({ target }) => setNote(target.value)} />
      <Checkbox name="accept" label="Ask the reader to accept it" defaultChecked />
      <section aria-label="Preview" aria-busy={preview.isFetching} className="rounded-lg border bg-paper p-4">
        <p className="mb-2 text-xs font-medium text-soft">Preview</p>
        <Loaded query={preview}>{({ snapshot }) => <SnapshotView snapshot={snapshot} />}</Loaded>
      </section>
      <Failure error={sharing.error} />
      <Actions className="justify-end">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" tone="primary" busy={sharing.isPending} disabled={!digest}>Make the link</Button>
      </Actions>
    </Form>
  );
}
