import { useQuery } from '@tanstack/react-query';
import { FileCode } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ApiError, must, type Schemas } from '../../api/client';
import { useMay, useMe } from '../../api/me';
import { Actions, Button, Card, Dialog, Facts, Listing, Loaded, Notice, Prose, Reasons } from '../../ui';
import type { Outline } from './data';

type File = Schemas['ExportFile'];

const forms: Record<File['form'], { label: string; needs: string; command: (name: string) => string }> = {
  'playwright-test': { label: 'Test in TypeScript', needs: '@playwright/test', command: (name) => `npx playwright test ${name}` },
  'playwright-js': { label: 'Script in JavaScript', needs: 'playwright and Node 20', command: (name) => `node ${name} --help` },
  'playwright-python': { label: 'Script in Python', needs: 'playwright and Python 3.10', command: (name) => `python ${name} --help` },
};

export function ExportTab({ connector: { id, version } }: { connector: Outline }): ReactNode {
  return (
    <Card title="Export to Playwright" lead="Code that takes the same steps, and runs without Clickwright.">
      <Export of={`${id}@${version}`} load={(as) => must(api.GET('/api/connectors/{id}/export', { params: { path: { id }, query: { as, version } } }))} />
    </Card>
  );
}

/** What a task or a script did is only its caller's to export. */
export function ExportRun({ run: { id, kind, status, caller } }: { run: Schemas['Run'] }): ReactNode {
  const [may, me] = [useMay(), useMe()];
  const [open, setOpen] = useState(false);
  if ((kind !== 'task' && kind !== 'script') || status !== 'ok' || caller !== me.name || !may('teach')) return null;
  return (
    <>
      <Button icon={FileCode} onClick={() => setOpen(true)}>Export</Button>
      {open && (
        <Dialog wide title="Export to Playwright" onClose={() => setOpen(false)}>
          <Export of={id} load={(as) => must(api.GET('/api/runs/{id}/export', { params: { path: { id }, query: { as } } }))} />
        </Dialog>
      )}
    </>
  );
}

function Export({ of, load }: { of: string; load: (form: File['form']) => Promise<File> }): ReactNode {
  const [form, setForm] = useState<File['form']>('playwright-test');
  // It never changes, and each reading of the lesson's examples is audited.
  const file = useQuery({ queryKey: ['export', of, form], staleTime: 'static', queryFn: () => load(form) });
  return (
    <>
      <Actions>
        {(Object.keys(forms) as File['form'][]).map((name) => (
          <Button key={name} small tone={name === form ? 'plain' : 'quiet'} aria-pressed={name === form} onClick={() => setForm(name)}>{forms[name].label}</Button>
        ))}
      </Actions>
      {file.error instanceof ApiError && file.error.answer?.status === 'invalid' ? (
        <Notice tone="wary" title="This cannot be exported"><Prose>{file.error.message}</Prose></Notice>
      ) : (
        <Loaded query={file}>
          {({ name, code, writes, secrets, notes }) => (
            <>
              <Notice tone={writes ? 'wary' : 'neutral'} title="It runs without the guard">
                Nothing checks a request before it leaves, applies the policy or repairs a step.{writes && ' Each run of it changes the site again.'}
              </Notice>
              {!!notes?.length && <Notice tone="info" title="Before it can run"><Reasons items={notes} /></Notice>}
              <Facts
                facts={[
                  ['Run it with', <code className="wrap-anywhere">{forms[form].command(name)}</code>],
                  ['It needs', forms[form].needs],
                  ['Its secrets', !!secrets?.length && <code className="wrap-anywhere">{secrets.join(', ')}</code>],
                ]}
              />
              <Listing name={name}>{code}</Listing>
            </>
          )}
        </Loaded>
      )}
    </>
  );
}
