import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { InputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import type { ImportPreview, ImportResult, Mapping, ReadOptions } from "../../core/transfer/imports.ts";
import type { Upload } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { api } from "../api/client.ts";
import { useApiMutation } from "../api/queries.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { numberOrUnset, Select, SelectField, TextField } from "../ui/fields.tsx";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { Findings, splitSummary } from "./import-findings.tsx";

const ROLES = [
  { value: "input", label: "Input" },
  { value: "expected", label: "Expected output" },
  { value: "output", label: "Logged output" },
  { value: "tags", label: "Tags" },
  { value: "split", label: "Split" },
  { value: "rating", label: "Rating" },
  { value: "metadata", label: "Keep as metadata" },
] as const;
type Role = (typeof ROLES)[number]["value"];

const SINGLE_ROLES = ["expected", "output", "tags", "split", "rating"] as const;

const roleOf = (mapping: Mapping, column: string): Role =>
  mapping.input.includes(column) ? "input" : (SINGLE_ROLES.find((role) => mapping[role] === column) ?? "metadata");

/** A column has one role, and only the input has several columns. */
function withRole(mapping: Mapping, columns: string[], column: string, role: Role): Mapping {
  const changed = {
    ...mapping,
    input: columns.filter((name) => (name === column ? role === "input" : mapping.input.includes(name))),
  };
  for (const single of SINGLE_ROLES) {
    if (single === role) changed[single] = column;
    else if (changed[single] === column) changed[single] = null;
  }
  return changed;
}

interface ImportPreviewDialogProps {
  task: TaskDetail;
  upload: Upload;
  onImported(result: ImportResult): void;
  onBack(): void;
  onClose(): void;
}

export function ImportPreviewDialog({
  task,
  upload,
  onImported,
  onBack,
  onClose,
}: ImportPreviewDialogProps): ReactNode {
  const [reading, setReading] = useState<ReadOptions>({});
  const [chosen, setChosen] = useState<Mapping>();
  const lacksInput = chosen?.input.length === 0;
  const request = { task_id: task.id, upload_id: upload.id, ...reading };
  // The table stays while a changed mapping is checked, or refused, so that the change can be taken back.
  const head = usePreview({ ...request, scan: "start" }, true);
  const whole = usePreview({ ...request, mapping: chosen }, !lacksInput);
  const run = useApiMutation("import_items", { inlineError: true, onSuccess: onImported });

  const table = whole.data ?? head.data;
  const mapping = chosen ?? table?.mapping;
  const checked = lacksInput ? undefined : whole.data;
  const problem = lacksInput ? "Choose at least one column as the input." : whole.error;

  return (
    <FormDialog
      size="large"
      title={`Import ${upload.name}`}
      description="Say what each column is. Values are kept exactly as they are in the file."
      submitLabel={checked?.counts ? `Import ${plural(checked.counts.total, "item")}` : "Import"}
      disabled={!checked}
      status={run}
      onClose={onClose}
      onSubmit={() => run.mutate({ ...request, mapping: chosen })}
      footer={
        <div className="flex items-center gap-3">
          <Button onClick={onBack}>Choose another file</Button>
          <span role="status" className="text-muted">
            {checked?.counts ? splitSummary(checked.counts) : !problem && "Reading the whole file…"}
          </span>
        </div>
      }
    >
      <ErrorNotice error={problem} />
      {checked && <Findings {...checked} />}
      {table && mapping ? (
        <PreviewTable
          preview={table}
          mapping={mapping}
          onChange={(column, role) => setChosen(withRole(mapping, table.columns, column, role))}
        />
      ) : (
        !problem && <Loading label="Reading" />
      )}
      <ReadingOptions
        preview={table}
        reading={reading}
        open={head.isError}
        onChange={(changes) => {
          setReading({ ...reading, ...changes });
          setChosen(undefined);
        }}
      />
    </FormDialog>
  );
}

/** Unlike other reads, this has no time limit and is never refreshed: a large file takes long, and doesn't change. */
const usePreview = (input: InputOf<"preview_import">, enabled: boolean) =>
  useQuery({
    queryKey: ["preview_import", input],
    queryFn: ({ signal }) => api.call("preview_import", input, { signal }),
    staleTime: "static",
    enabled,
  });

interface PreviewTableProps {
  preview: ImportPreview;
  mapping: Mapping;
  onChange(column: string, role: Role): void;
}

function PreviewTable({ preview: { columns, rows }, mapping, onChange }: PreviewTableProps): ReactNode {
  return (
    <div data-scrolls-sideways className="panel overflow-x-auto">
      <table aria-label="First rows" className="table">
        <thead className="bg-base-200">
          <tr>
            <th scope="col" className="w-0 align-top">
              Line
            </th>
            {columns.map((column) => (
              <th key={column} scope="col" className="min-w-44">
                <div className="mb-1.5 max-w-56 truncate text-base-content">{column}</div>
                <Select
                  aria-label={`Use of the column ${column}`}
                  className={`w-40 font-normal ${roleOf(mapping, column) === "metadata" ? "" : "text-base-content"}`}
                  value={roleOf(mapping, column)}
                  options={ROLES}
                  onChange={(role) => onChange(column, role)}
                />
              </th>
            ))}
            <th scope="col" className="w-0 align-top">
              Split
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ line, split, cells }, row) => (
            <tr key={row}>
              <td className="text-muted tabular-nums">{line}</td>
              {columns.map((column, index) => (
                <td key={column} className={roleOf(mapping, column) === "metadata" ? "text-muted" : ""}>
                  <div className="line-clamp-1 max-w-lg break-all">{cells[index]}</div>
                </td>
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

const SEPARATORS = [
  { value: "", label: "Find it" },
  { value: ",", label: "Comma" },
  { value: ";", label: "Semicolon" },
  { value: "\t", label: "Tab" },
  { value: "|", label: "Vertical bar" },
];

const ENCODINGS = [
  { value: "", label: "UTF-8" },
  ...[
    "windows-1252",
    "windows-1250",
    "windows-1251",
    "macintosh",
    "utf-16le",
    "utf-16be",
    "shift_jis",
    "gb18030",
    "big5",
    "euc-kr",
  ].map((value) => ({ value, label: value })),
];

interface ReadingOptionsProps {
  preview: ImportPreview | undefined;
  reading: ReadOptions;
  open: boolean;
  onChange(changes: ReadOptions): void;
}

function ReadingOptions({ preview, reading, open, onChange }: ReadingOptionsProps): ReactNode {
  const sheets = preview?.sheets ?? [];
  return (
    <details open={open || sheets.length > 1 || Object.keys(reading).length > 0}>
      <summary className="w-fit text-muted">How the file is read</summary>
      <div className="mt-3 grid grid-cols-4 gap-3">
        <SelectField
          label="Encoding"
          value={reading.encoding ?? ""}
          options={ENCODINGS}
          onChange={(encoding) => onChange({ encoding: encoding || undefined })}
        />
        <SelectField
          label="Separator"
          value={reading.separator ?? ""}
          options={SEPARATORS}
          onChange={(separator) => onChange({ separator: separator || undefined })}
        />
        <TextField
          label="Line of the header"
          type="number"
          min={0}
          max={50}
          placeholder="Find it"
          hint="0 if there is none."
          value={String(reading.header_row ?? "")}
          onChange={(line) => onChange({ header_row: numberOrUnset(line) })}
        />
        {sheets.length > 1 ? (
          <SelectField
            label="Sheet"
            value={preview?.sheet ?? ""}
            options={sheets.map((value) => ({ value, label: value }))}
            onChange={(sheet) => onChange({ sheet })}
          />
        ) : (
          <TextField
            label="Sheet or JSON key"
            placeholder="Find it"
            value={reading.sheet ?? ""}
            onChange={(sheet) => onChange({ sheet: sheet || undefined })}
          />
        )}
      </div>
    </details>
  );
}
