import { useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must } from '../../api/client';
import { pageSize } from '../../api/paged';
import { Badge, Card, Empty, Loaded, Table } from '../../ui';
import { Refs } from '../requirements/words';
import { Source } from './Results';

export function Failures(): ReactNode {
  const failures = useQuery({ queryKey: ['coverage', 'failures'], refetchInterval: 15_000, queryFn: () => must(api.GET('/api/failures', { params: { query: { limit: pageSize } } })) });
  return (
    <Card flush title="Recent failures" lead={`Of approved automation, and of the tests in your CI that have a marker. At most the last ${pageSize}.`}>
      <Loaded query={failures} empty={<Empty icon={CircleCheck} title="No failure is known">That does not say that all has passed: a test that never ran has not failed.</Empty>}>
        {(rows) => (
          <Table
            label="Recent failures"
            rows={rows}
            columns={[
              {
                header: 'Test',
                cell: ({ test, title, message, mended }) => (
                  <>
                    <b className="mr-2 font-semibold wrap-anywhere">{test ?? title}</b>{mended && <Badge tone="good">Has passed since</Badge>}
                    <p className="line-clamp-3 max-w-xl text-[13px] leading-snug text-soft wrap-anywhere">{message}</p>
                  </>
                ),
              },
              { header: 'Concerns', cell: (row) => <Refs refs={[...new Set([row.of, row.case ?? [], row.requirements ?? []].flat())]} /> },
              { header: 'Result', cell: (row) => <Source result={row} /> },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
