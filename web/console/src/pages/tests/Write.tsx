import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, type Schemas } from '../../api/client';
import { useOnce } from '../../api/once';
import { Actions, Button, Card, Failure, Form, TextArea, TextField } from '../../ui';
import { begun } from '../live/begin';
import { useRunner } from './data';
import { Missing } from './Missing';
import { TargetFields, targetOf, targetOfRun, writesOfAllTries } from './Target';

export function Write({ was }: { was?: Schemas['Run'] }): ReactNode {
  const [, go] = useLocation();
  const runner = useRunner().data;
  const writing = useOnce({
    mutationFn: (values: Record<string, string>) => begun(api.POST('/api/tests/write', { body: { ...targetOf(values), goal: values.goal ?? '', max_tries: Number(values.max_tries) } }), 'Runs'),
    onSuccess: (id) => go(`/runs/${id}`),
  });
  return (
    <>
      <Missing model />
      <Card title="Have a test written" lead="A model looks at the application, writes the test, and mends it until the runner passes it. A mend cannot drop or loosen a check.">
        <Form onSubmit={writing.mutate}>
          <TextArea name="goal" label="What to test" required defaultValue={was?.answer?.authoring?.goal} placeholder={'Searching the orders for "Cobalt" finds order 1042.'} hint="Name the values that you expect. The model reads this, so put no password here." />
          <TargetFields was={targetOfRun(was)} writes={writesOfAllTries} />
          <TriesField />
          <Failure error={writing.error} />
          <Actions>
            <Button type="submit" tone="primary" icon={Sparkles} busy={writing.isPending} disabled={runner && (!runner.ready || !!runner.no_model)}>Write the test</Button>
            <span className="text-[13px] text-soft">It works on the real site.</span>
          </Actions>
        </Form>
      </Card>
    </>
  );
}

export function TriesField(): ReactNode {
  return <TextField name="max_tries" label="Tries" type="number" min={1} max={20} required defaultValue={4} hint="How often the test may be run." className="sm:w-1/2 sm:pr-2" />;
}
