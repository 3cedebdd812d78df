import { useMutation } from '@tanstack/react-query';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Actions, Button } from './Button';
import { Dialog } from './Dialog';
import { Form } from './Field';
import { Failure } from './States';

interface Props<T> extends Pick<ComponentProps<typeof Button>, 'tone' | 'small' | 'icon' | 'aria-label'> {
  label: string;
  title: string;
  submit: string;
  save: (values: Record<string, string>, form: HTMLFormElement) => Promise<T>;
  /** Shows what came of it, such as a secret that is shown once. Without it the dialog closes. */
  after?: (saved: T) => ReactNode;
  /** False takes the button away. A form that is open stays, so that it can say why it failed. */
  offered?: boolean;
  wide?: boolean;
  children: ReactNode;
}

/** A button that opens a form. A failure leaves what was typed in place. */
export function FormDialog<T>({ label, title, submit, save, after, offered = true, wide, children, ...look }: Props<T>): ReactNode {
  const [open, setOpen] = useState(false);
  const saving = useMutation({
    mutationFn: (typed: Parameters<typeof save>) => save(...typed),
    gcTime: 0, // it holds secrets
    onSuccess: () => {
      if (!after) close();
    },
  });
  function close(): void {
    setOpen(false);
    saving.reset();
  }
  return (
    <>
      {offered && <Button {...look} onClick={() => setOpen(true)}>{label}</Button>}
      {open && (
        <Dialog title={title} wide={wide} onClose={close}>
          {after && saving.isSuccess ? (
            <>
              {after(saving.data)}
              <Actions className="justify-end"><Button tone="primary" autoFocus onClick={close}>Done</Button></Actions>
            </>
          ) : (
            <Form onSubmit={(...typed) => saving.mutate(typed)}>
              {children}
              <Failure error={saving.error} />
              <Actions className="justify-end">
                <Button onClick={close}>Cancel</Button>
                <Button type="submit" tone="primary" busy={saving.isPending}>{submit}</Button>
              </Actions>
            </Form>
          )}
        </Dialog>
      )}
    </>
  );
}

/** Reads names that are typed with commas, spaces or new lines between them. */
export function names(text: string = ''): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}
