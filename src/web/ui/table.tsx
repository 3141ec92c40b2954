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
  /** The row that is marked as the chosen one. */
  currentKey?: string;
}

/** Columns without a width share what is left, so the table never grows wider than its place. */
export function Table<Row>({ label, columns, rows, rowKey, currentKey }: TableProps<Row>): ReactNode {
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
            <tr
              key={rowKey(row)}
              aria-current={rowKey(row) === currentKey || undefined}
              className="group relative hover:bg-base-200 aria-[current]:bg-primary/5"
            >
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

/** A row's name, as a button that reaches over the whole row. */
export function RowButton({ onClick, children }: { onClick(): void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      className="min-w-0 truncate text-left font-medium group-hover:text-primary after:absolute after:inset-0"
      onClick={onClick}
    >
      {children}
    </button>
  );
}
