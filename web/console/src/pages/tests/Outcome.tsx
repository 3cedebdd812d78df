import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, type Answer } from '../../api/client';
import { useMay } from '../../api/me';
import { streamed, usePlay } from '../../api/play';
import { Button, ButtonLink, Card, Failure } from '../../ui';
import { Keep } from '../requirements/Keep';
import { AnalysisView } from './Analysis';
import { testFile, useMayAnalyse, useTestCode } from './data';
import { Result } from './Result';

/** What the page of a test's run opens on. `kept` are the run's artifacts. */
export function TestOutcome({ id, answer, kept }: { id: string; answer: Answer; kept: string[] }): ReactNode {
  const [may, mayAnalyse] = [useMay(), useMayAnalyse()];
  const ran = kept.includes(testFile);
  const code = useTestCode(ran ? id : undefined);
  const explaining = usePlay();
  const explain = (): void => void explaining.start(() => api.POST('/api/runs/{id}/explain', { params: { path: { id } }, body: {}, ...streamed }));
  const failed = answer.status !== 'ok';
  const drafted = !!answer.analysis?.drafts?.length;
  const actions = (may('teach') || (failed && mayAnalyse)) && (
    <>
      {failed && answer.test && mayAnalyse && <Button small icon={Sparkles} busy={explaining.busy} onClick={explain}>Explain the failure</Button>}
      {ran && may('teach') && <ButtonLink small href={`/tests/run?from=${id}`}>Edit and run again</ButtonLink>}
      {failed && answer.authoring && !answer.analysis && may('teach') && <ButtonLink small href={`/tests?from=${id}`}>Write it anew</ButtonLink>}
      {answer.test && !drafted && <Keep run={id} />}
    </>
  );
  return (
    <Card>
      <Result answer={answer} code={code.data} runId={id} actions={actions}>
        {drafted && <AnalysisView answer={{ ...answer, status: 'ok' }} />}
        {explaining.answer && <AnalysisView answer={explaining.answer} />}
      </Result>
      <Failure error={code.error} title="The code could not be loaded" retry={code.refetch} />
    </Card>
  );
}
