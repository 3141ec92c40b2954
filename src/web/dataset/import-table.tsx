import { Fragment, type ReactNode } from "react";
import { plural } from "../../core/format.ts";
import type { ImportPreview, Mapping } from "../../core/transfer/imports.ts";
import { roleOfLastTurn } from "../../core/transfer/last-turn.ts";
import { Badge } from "../ui/badge.tsx";
import { Select } from "../ui/fields.tsx";
import { columnsShown, ROLES, roleOf, withRole } from "./import-roles.ts";

interface PreviewTableProps {
  preview: ImportPreview;
  mapping: Mapping;
  onChange(mapping: Mapping): void;
}

/** A file's first rows, under the choice of what each column is. */
export function PreviewTable({ preview, mapping, onChange }: PreviewTableProps): ReactNode {
  const { rows } = preview;
  const columns = columnsShown(preview, mapping);
  const [chats] = preview.mapping.input;
  const hasAnswers = (column: string): boolean =>
    column === chats && roleOf(mapping, column) === "input" && rows.some(({ chat }) => chat && chat.answer !== null);
  return (
    <div data-scrolls-sideways className="panel overflow-x-auto">
      <table aria-label="First rows" className="table">
        <thead className="bg-base-200">
          <tr>
            <th scope="col" className="w-0 align-top">
              {preview.traces ? "Trace" : "Line"}
            </th>
            {columns.map((column) => (
              <Fragment key={column}>
                <th scope="col" className="min-w-44">
                  <Title>{column}</Title>
                  <Select
                    aria-label={`Use of the column ${column}`}
                    className={`w-40 font-normal ${roleOf(mapping, column) === "metadata" ? "" : "text-base-content"}`}
                    value={roleOf(mapping, column)}
                    options={ROLES}
                    disabled={preview.traces}
                    onChange={(role) => onChange(withRole(mapping, columns, column, role))}
                  />
                </th>
                {hasAnswers(column) && <AnswerHeader column={column} mapping={mapping} onChange={onChange} />}
              </Fragment>
            ))}
            <th scope="col" className="w-0 align-top">
              Split
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ line, split, cells, chat }, row) => (
            <tr key={row}>
              <td className="text-muted tabular-nums">{line}</td>
              {columns.map((column, index) => (
                <Fragment key={column}>
                  <td className={roleOf(mapping, column) === "metadata" ? "text-muted" : ""}>
                    <Value>
                      {column === chats && chat ? `${plural(chat.turns, "turn")}: … ${chat.user}` : cells[index]}
                    </Value>
                  </td>
                  {hasAnswers(column) && (
                    <td>
                      <Value>{chat?.answer}</Value>
                    </td>
                  )}
                </Fragment>
              ))}
              <td>
                <Badge>{split}</Badge>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function AnswerHeader({
  column,
  mapping,
  onChange,
}: Omit<PreviewTableProps, "preview"> & { column: string }): ReactNode {
  return (
    <th scope="col" className="min-w-44">
      <Title>{column}: last turn</Title>
      <Select
        aria-label="Use of each chat's last turn"
        className="w-40 font-normal text-base-content"
        value={roleOfLastTurn(mapping)}
        options={ROLES.filter(
          ({ value }) => value === "output" || value === roleOfLastTurn({ ...mapping, output: null }),
        )}
        onChange={(use) => onChange({ ...mapping, output: use === "output" ? column : null })}
      />
    </th>
  );
}

function Title({ children }: { children: ReactNode }): ReactNode {
  return <div className="mb-1.5 max-w-56 truncate text-base-content">{children}</div>;
}

function Value({ children }: { children: ReactNode }): ReactNode {
  return <div className="line-clamp-1 max-w-lg break-all">{children}</div>;
}
