import { Fragment, type ReactNode } from "react";
import { plural } from "../../core/format.ts";
import type { ImportPreview, Mapping } from "../../core/transfer/imports.ts";
import { roleOfLastTurn } from "../../core/transfer/last-turn.ts";
import { Badge } from "../ui/badge.tsx";
import { Select } from "../ui/fields.tsx";

const ROLES = [
  { value: "input", label: "Input" },
  { value: "expected", label: "Expected output" },
  { value: "output", label: "Logged output" },
  { value: "tags", label: "Tags" },
  { value: "split", label: "Split" },
  { value: "rating", label: "Rating" },
  { value: "rater", label: "Rater's name" },
  { value: "rater_columns", label: "One rater's rating" },
  { value: "compared", label: "One of two outputs" },
  { value: "winner", label: "Which of them won" },
  { value: "group", label: "Group" },
  { value: "metadata", label: "Keep as metadata" },
] as const;
type Role = (typeof ROLES)[number]["value"];

const SINGLE_ROLES = ["expected", "output", "tags", "split", "rating", "rater", "winner", "group"] as const;
const LIST_ROLES = ["input", "rater_columns", "compared"] as const;

const roleOf = (mapping: Mapping, column: string): Role =>
  LIST_ROLES.find((role) => mapping[role]?.includes(column)) ??
  SINGLE_ROLES.find((role) => mapping[role] === column) ??
  "metadata";

/** A column has one role, and only the input, the raters and rival outputs have several columns. */
function withRole(mapping: Mapping, columns: string[], column: string, role: Role): Mapping {
  const changed: Mapping = { rater: null, winner: null, ...mapping };
  for (const list of LIST_ROLES) {
    changed[list] = columns.filter((name) => (name === column ? role === list : mapping[list]?.includes(name)));
  }
  for (const single of SINGLE_ROLES) {
    if (single === role) changed[single] = column;
    else if (changed[single] === column) changed[single] = null;
  }
  return changed.compared?.length ? changed : { ...changed, compared: null };
}

interface PreviewTableProps {
  preview: ImportPreview;
  mapping: Mapping;
  onChange(mapping: Mapping): void;
}

/** A file's first rows, under the choice of what each column is. */
export function PreviewTable({ preview, mapping, onChange }: PreviewTableProps): ReactNode {
  const { columns, rows } = preview;
  const [chats] = preview.mapping.input;
  const hasAnswers = (column: string): boolean =>
    column === chats && roleOf(mapping, column) === "input" && rows.some(({ chat }) => chat && chat.answer !== null);
  return (
    <div data-scrolls-sideways className="panel overflow-x-auto">
      <table aria-label="First rows" className="table">
        <thead className="bg-base-200">
          <tr>
            <th scope="col" className="w-0 align-top">
              Line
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
