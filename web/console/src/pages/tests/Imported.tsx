import { Download, Import } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, must, type Schemas } from '../../api/client';
import { pageSize, usePaged } from '../../api/paged';
import { Actions, ButtonLink, Card, Empty, Field, FormDialog, Loaded, More, Notice, Table, textOf, Time } from '../../ui';
import { Keep } from '../requirements/Keep';

type Brought = Schemas['ImportedReceipt'];

export function Imported(): ReactNode {
  const list = usePaged<Brought>(['tests', 'imported'], (last) => must(api.GET('/api/imported-receipts', { params: { query: { limit: pageSize, before: last?.statement.run_id } } })));
  return (
    <Card flush title="Tests from visitors" lead="A visitor with no account is handed a test and its receipt. Bring both in, and automation with that code can be approved with it." actions={<BringIn />}>
      <Loaded query={list} empty={<Empty icon={Import} title="None has been brought in">The receipt has to be signed by this installation, and tell of a pass of exactly that code.</Empty>}>
        {(rows) => (
          <Table
            label="Tests from visitors"
            rows={rows}
            rowKey={({ statement }) => statement.run_id}
            columns={[
              { header: 'Against', cell: ({ statement }) => <><b className="font-semibold wrap-anywhere">{statement.test?.url}</b><code className="block text-soft">{statement.run_id}</code></> },
              { header: 'Passed', cell: ({ statement }) => <Time at={statement.ended} /> },
              { header: 'Brought in', cell: ({ imported, imported_by }) => <>By {imported_by}, <Time at={imported} /></> },
              {
                header: 'Actions', bare: true, right: true,
                cell: ({ statement: { run_id: id } }) => (
                  <Actions className="max-md:mt-2 md:justify-end">
                    <ButtonLink small icon={Download} href={`/api/runs/${id}/receipt`} download={`${id}.receipt.json`}>Receipt</ButtonLink>
                    <Keep run={id} />
                  </Actions>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      <More query={list} />
    </Card>
  );
}

function BringIn(): ReactNode {
  const save = async (_: unknown, form: HTMLFormElement): Promise<Brought> => {
    const read = (name: string): Promise<string> => textOf(new FormData(form).get(name) as File);
    return must(api.POST('/api/imported-receipts', { body: { receipt: await read('receipt'), code: await read('code') } }));
  };
  const shown = ({ again, statement }: Brought): ReactNode => (
    <Notice tone="good" title={again ? 'It had been brought in before, and counts once' : 'It is brought in'}>The receipt is whole, and tells of a pass of this code against {statement.test?.url}.</Notice>
  );
  return (
    <FormDialog tone="primary" icon={Import} label="Bring one in" title="Bring in a visitor’s test" submit="Bring it in" save={save} after={shown}>
      <Field label="Receipt" hint="The JSON file, as it was downloaded.">{(wiring) => <input {...wiring} type="file" name="receipt" required className="control" />}</Field>
      <Field label="Test" hint="The code, with not a byte changed.">{(wiring) => <input {...wiring} type="file" name="code" required className="control" />}</Field>
    </FormDialog>
  );
}
