import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ApiError, type InputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import type { ImportPreview, ImportResult, Mapping, ReadOptions } from "../../core/transfer/imports.ts";
import type { Upload } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { api } from "../api/client.ts";
import { useCancellable } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { numberOrUnset, SelectField, TextField } from "../ui/fields.tsx";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { toast, toastError } from "../ui/toast.tsx";
import { Findings, splitSummary } from "./import-findings.tsx";
import { MappingOptions } from "./import-options.tsx";
import { PreviewTable } from "./import-table.tsx";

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
  const run = useCancellable((input: InputOf<"import_items">, signal) => api.call("import_items", input, { signal }), {
    onSuccess: onImported,
    onCancelled: () => reportCancelled(task).catch(toastError),
  });
  // A file with several tables is refused until one is chosen, and the refusal names them.
  const [tables, setTables] = useState<string[]>();
  const offered =
    head.error instanceof ApiError ? head.error.fields?.find(({ path }) => path === "sheet")?.choices : undefined;
  if (offered && offered !== tables) setTables(offered);

  const table = whole.data ?? head.data;
  const mapping = chosen ?? table?.mapping;
  const checked = lacksInput ? undefined : whole.data;
  const problem = lacksInput ? "Choose at least one column as the input." : whole.error;

  function read(changes: ReadOptions): void {
    setReading({ ...reading, ...changes });
    setChosen(undefined);
  }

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
      {tables && (
        <SelectField
          label="Table to import"
          hint="This file has several. Import them one at a time."
          className="max-w-xs"
          value={reading.sheet ?? ""}
          options={[{ value: "", label: "Choose…" }, ...tables.map((value) => ({ value, label: value }))]}
          onChange={(sheet) => read({ sheet: sheet || undefined })}
        />
      )}
      {!offered && <ErrorNotice error={problem} />}
      {checked && <Findings {...checked} />}
      {table && mapping ? (
        <PreviewTable preview={table} mapping={mapping} onChange={setChosen} />
      ) : (
        !problem && <Loading label="Reading" />
      )}
      {table && mapping && !table.traces && <MappingOptions preview={table} mapping={mapping} onChange={setChosen} />}
      <ReadingOptions
        preview={table}
        reading={reading}
        open={head.isError && !offered}
        asksSheet={!tables}
        onChange={read}
      />
    </FormDialog>
  );
}

/** An import is all or nothing, but its commit may have beaten the cancellation. */
async function reportCancelled({ id, dataset }: TaskDetail): Promise<void> {
  const added = (await api.call("get_task", { id })).dataset.counts.total - dataset.counts.total;
  toast(added > 0 ? `Too late to cancel: the task has ${plural(added, "new item")}` : "Cancelled the import");
}

/** Unlike other reads, this has no time limit and is never refreshed: a large file takes long, and doesn't change. */
const usePreview = (input: InputOf<"preview_import">, enabled: boolean) =>
  useQuery({
    queryKey: ["preview_import", input],
    queryFn: ({ signal }) => api.call("preview_import", input, { signal }),
    staleTime: "static",
    enabled,
  });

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
  /** Off where the dialog itself asks for the table. */
  asksSheet: boolean;
  onChange(changes: ReadOptions): void;
}

function ReadingOptions({ preview, reading, open, asksSheet, onChange }: ReadingOptionsProps): ReactNode {
  const sheets = asksSheet ? (preview?.sheets ?? []) : [];
  return (
    <details open={open || sheets.length > 1 || Object.keys(reading).some((option) => option !== "sheet")}>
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
        {sheets.length > 1 && (
          <SelectField
            label="Sheet"
            value={preview?.sheet ?? ""}
            options={sheets.map((value) => ({ value, label: value }))}
            onChange={(sheet) => onChange({ sheet })}
          />
        )}
      </div>
    </details>
  );
}
