import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import type { ImportResult } from "../../core/transfer/imports.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { api } from "../api/client.ts";
import { useCancellable } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FileDrop } from "../ui/file-drop.tsx";
import { ErrorNotice } from "../ui/states.tsx";
import { Findings, splitSummary } from "./import-findings.tsx";
import { ImportPreviewDialog } from "./import-preview.tsx";

/** Choosing a file, checking how it will be read, and then what came of it. */
export function ImportDialog({ task, onClose }: { task: TaskDetail; onClose(): void }): ReactNode {
  const [result, setResult] = useState<ImportResult>();
  const upload = useCancellable((file: File, signal) => api.call("upload_file", { name: file.name }, { file, signal }));

  if (result) return <Imported result={result} onClose={onClose} />;
  if (upload.data) {
    return (
      <ImportPreviewDialog
        task={task}
        upload={upload.data}
        onImported={setResult}
        onBack={upload.reset}
        onClose={onClose}
      />
    );
  }
  return (
    <Dialog title="Import a file" description="You see how it will be read before anything is added." onClose={onClose}>
      <FileDrop
        hint="CSV, TSV, Excel, Parquet, JSON or JSON Lines, such as a public data set or another tool's export"
        progress={upload.isPending ? `Uploading ${upload.variables.name}…` : undefined}
        onFile={upload.mutate}
      />
      <ErrorNotice error={upload.error} className="mt-3" />
    </Dialog>
  );
}

function Imported({ result, onClose }: { result: ImportResult; onClose(): void }): ReactNode {
  const { added, updated = 0, already_present, counts, file } = result;
  return (
    <Dialog
      size="small"
      title={
        added > 0
          ? `Added ${plural(added, "item")}`
          : updated > 0
            ? `Updated ${plural(updated, "item")}`
            : "No new items"
      }
      onClose={onClose}
      footer={
        <Button data-autofocus variant="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <div className="flex flex-col gap-3 wrap-anywhere">
        {added > 0 && (
          <p>
            From {file}: {splitSummary(counts)}.
          </p>
        )}
        {already_present > 0 && (
          <p>
            The task already had {plural(already_present, "row")} of {file}.
          </p>
        )}
        <Findings {...result} />
      </div>
    </Dialog>
  );
}
