import type { ReactNode } from "react";

export interface Column<Row> {
  header: string;
  /** For a column of buttons, whose header only a screen reader needs. */
  hideHeader?: boolean;
  /** Width, alignment or a container query such as `@max-3xl:hidden`, for the header and every cell. */
  className?: string;
  cell(row: Row): ReactNode;
}

interface TableProps<Row> {
  label: string;
  columns: Array<Column<Row>>;
  rows: Row[];
  rowKey(row: Row): string;
}

/** Columns without a width share what is left, so the table never grows wider than its place. */
export function Table<Row>({ label, columns, rows, rowKey }: TableProps<Row>): ReactNode {
  return (
    <div className="panel overflow-hidden">
      <table aria-label={label} className="table table-fixed">
        <thead className="bg-base-200">
          <tr>
            {columns.map(({ header, hideHeader, className }) => (
              <th key={header} scope="col" className={className}>
                <span className={hideHeader ? "sr-only" : "block truncate"}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)} className="group hover:bg-base-200">
              {columns.map(({ header, className, cell }) => (
                <td key={header} className={className}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
