import { useQuery } from '@tanstack/react-query';
import { Gauge, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, must, type Schemas } from '../../api/client';
import { useMay } from '../../api/me';
import { usePaged } from '../../api/paged';
import { streamed, usePlay } from '../../api/play';
import { AnswerView, Badge, Button, Card, count, duration, Empty, EventLog, Form, Loaded, More, names, Prose, StatusBadge, Table, TextField, Time, useParam, type Column } from '../../ui';

type Report = Schemas['BenchReport'];
type Entry = Schemas['BenchEntry'];
type Trial = Schemas['Trial'];

const trialsOf = (report: Report): Trial[] => report.connectors?.flatMap(({ trials }) => trials ?? []) ?? [];

function Score({ trials, way }: { trials: Trial[] | null | undefined; way: 'nothing' | 'label' | 'ladder' | 'model' }): ReactNode {
  if (!trials?.length) return null;
  const ended = (ending: string): number => trials.filter((trial) => trial[way]?.ending === ending).length;
  return <span className="whitespace-nowrap">{ended('right')} of {trials.length} {ended('wrong') > 0 && <Badge tone="bad">{ended('wrong')} wrong</Badge>}</span>;
}

function cost(of: Entry['taught']): string | undefined {
  return of && duration(of.duration_ms) + (of.usage ? `, ${count(of.usage.input_tokens + of.usage.output_tokens, 'token')}` : '');
}

export function Benchmarks(): ReactNode {
  const may = useMay();
  const [chosen, choose] = useParam('report');
  const reports = usePaged<Report>(['settings', 'benches'], (last) => must(api.GET('/api/benches', { params: { query: { before: last?.id } } })), { size: 20 });
  const bench = usePlay();
  const start = async ({ only }: Record<string, string>): Promise<void> => {
    const answer = await bench.start(() => api.POST('/api/benches', { body: { only: names(only) }, ...streamed }));
    if (answer?.reference) choose(answer.reference);
  };
  const shown = chosen || reports.data?.[0]?.id;
  return (
    <>
      <Card title="How would your connectors survive a redesign?" lead="A benchmark breaks copies of them, one step at a time, and counts the right repairs. It visits each site many times, and sends no write.">
        {may('rehearse') && (
          <Form onSubmit={(values) => void start(values)} className="sm:flex-row sm:items-end">
            <TextField className="flex-1 sm:max-w-md" label="Connectors" name="only" placeholder="All, or ids with commas between" />
            <Button type="submit" tone="primary" icon={Play} busy={bench.busy}>Run a benchmark</Button>
          </Form>
        )}
        {bench.busy && <EventLog events={bench.events} busy last={4} />}
        {bench.answer && !bench.answer.reference && <AnswerView answer={bench.answer} />}
      </Card>
      {shown && <ReportCard id={shown} />}
      <Card flush title="Reports">
        <Loaded query={reports} empty={<Empty icon={Gauge} title="No report yet">{may('rehearse') ? 'Run a benchmark once you have a connector.' : 'Ask a teacher to run a benchmark.'}</Empty>}>
          {(rows) => (
            <Table
              label="Reports"
              rows={rows}
              rowKey={({ id }) => id}
              columns={[
                { header: 'Made', cell: ({ id, created }) => <Link className="link" aria-current={id === shown || undefined} href={`/settings/benchmarks?report=${id}`}><Time at={created} exact /></Link> },
                { header: 'By', cell: ({ by }) => by },
                { header: 'Connectors', right: true, cell: ({ connectors }) => connectors?.length ?? 0 },
                { header: 'Right with repair', right: true, cell: (report) => <Score trials={trialsOf(report)} way="ladder" /> },
              ]}
            />
          )}
        </Loaded>
        <More query={reports} />
      </Card>
    </>
  );
}

function ReportCard({ id }: { id: string }): ReactNode {
  const report = useQuery({ queryKey: ['settings', 'bench', id], queryFn: () => must(api.GET('/api/benches/{id}', { params: { path: { id } } })) });
  const columns: (Column<Entry> | false | undefined)[] = [
    { header: 'Connector', cell: (entry) => <Link className="link" href={`/connectors/${entry.id}`}>{entry.id}</Link> },
    { header: 'As it is', cell: ({ works, status, message }) => <>{works ? <Badge tone="good">Works</Badge> : <StatusBadge status={status} />} <Prose>{status === 'rehearsed' ? '' : message}</Prose></> },
    { header: 'No repair', right: true, cell: ({ trials }) => <Score trials={trials} way="nothing" /> },
    { header: 'By name alone', right: true, cell: ({ trials }) => <Score trials={trials} way="label" /> },
    { header: 'With repair', right: true, cell: ({ trials }) => <b className="font-semibold"><Score trials={trials} way="ladder" /></b> },
    report.data?.llm && { header: 'With a model', right: true, cell: ({ trials }) => <Score trials={trials} way="model" /> },
    { header: 'Teaching', right: true, cell: ({ taught }) => cost(taught) },
    { header: 'A rehearsal', right: true, cell: ({ replay }) => cost(replay) },
  ];
  return (
    <Card flush title={<>Report of <Time at={report.data?.created} exact /></>} lead="How many broken copies still built the right write, or read the right outputs.">
      <Loaded query={report}>{({ connectors }) => <Table label="Report" rows={connectors ?? []} rowKey={(entry) => entry.id} columns={columns.filter((column) => !!column)} />}</Loaded>
    </Card>
  );
}
