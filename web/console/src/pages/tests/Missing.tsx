import type { ReactNode } from 'react';
import { useMay } from '../../api/me';
import { Button, ButtonLink, Failure, Notice, Prose } from '../../ui';
import { useRunner } from './data';

/** Says what this server lacks to run a test, and with `model` to write one. */
export function Missing({ model }: { model?: boolean }): ReactNode {
  const may = useMay();
  const { data, error, refetch, isFetching } = useRunner();
  return (
    <>
      <Failure error={error} title="It is not known whether tests can run here" retry={refetch} />
      {data && !data.ready && (
        <Notice tone="wary" title="Tests cannot run here yet" actions={<Button small busy={isFetching} onClick={() => void refetch()}>Look again</Button>}><Prose>{data.reason}</Prose></Notice>
      )}
      {model && data?.no_model && (
        <Notice tone="wary" title="No model is set" actions={may('administer') && <ButtonLink small href="/settings/models">Set a model</ButtonLink>}>
          Writing a test takes a language model, and this server has none that it can use. You need none to run a test of your own, or to export a connector as one.
        </Notice>
      )}
    </>
  );
}
