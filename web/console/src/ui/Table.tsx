import type { Key, ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** For figures and buttons. */
  right?: boolean;
  /** Keeps the header for screen readers only. */
  bare?: boolean;
  /** Gives the cell the whole width of a narrow screen, without its header beside it. */
  unlabelled?: boolean;
}

interface TableProps<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  rowKey?: (row: Row) => Key;
}

/** On a narrow screen each row becomes a block, headed by its first cell. Put the row's link there. */
export function Table<Row>({ label, rows, columns, rowKey }: TableProps<Row>): ReactNode {
  return (
    <div className="relative overflow-x-auto" tabIndex={0} role="group" aria-label={label}>
      <table aria-label={label} className="w-full text-left max-md:block">
        <thead className="text-xs text-soft max-md:sr-only">
          <tr>
            {columns.map(({ header, right, bare }, index) => (
              <th key={index} scope="col" className={`px-3 py-2.5 font-medium whitespace-nowrap first:pl-5 last:pr-5 ${right ? 'text-right' : ''}`}>
                <span className={bare ? 'sr-only' : ''}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="max-md:block">
          {rows.map((row, number) => (
            <tr key={rowKey?.(row) ?? number} className="border-t hover:bg-well/40 max-md:block max-md:px-4 max-md:py-3 max-md:first:border-0">
              {columns.map(({ header, cell, right, bare, unlabelled }, index) => {
                const content = cell(row);
                const labelled = index > 0 && !bare && !unlabelled ? 'max-md:before:w-24 max-md:before:shrink-0 max-md:before:text-soft max-md:before:content-[attr(data-label)]' : '';
                return (
                  <td
                    key={index}
                    data-label={header}
                    className={`py-0.5 md:px-3 md:py-2.5 md:first:pl-5 md:last:pr-5 ${content || content === 0 ? 'max-md:flex max-md:gap-3' : 'max-md:hidden'} ${labelled} ${right ? 'tabular-nums md:text-right' : ''}`}
                  >
                    <div className="min-w-0">{content}</div>
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
