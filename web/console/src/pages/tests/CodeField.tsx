import { useState, type ReactNode } from 'react';
import { Failure, FileDrop, TextArea, textOf } from '../../ui';

/** A test file, pasted or dropped. The caller holds its text, as a form would change the ends of its lines. */
export function CodeField({ code, onChange }: { code: string; onChange: (code: string) => void }): ReactNode {
  const [error, setError] = useState<Error>();
  const take = (text: string): void => {
    setError(undefined);
    onChange(text);
  };
  return (
    <>
      <TextArea mono label="Code" rows={12} required value={code} onChange={({ target }) => take(target.value)} placeholder="import { expect, test } from '@playwright/test';" />
      <FileDrop label="Or drop a test file" hint="One file, in TypeScript or JavaScript." onFile={(file) => void textOf(file).then(take, setError)} />
      <Failure error={error} />
    </>
  );
}
