import type { ReactNode } from "react";
import { plural } from "../../core/format.ts";
import { api } from "../api/client.ts";
import { useCancellable } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FileDrop } from "../ui/file-drop.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { LeftOutNotices } from "./add-dialog.tsx";

export function ImportTracesDialog({
  projectId,
  onClose,
}: {
  projectId: string | undefined;
  onClose(): void;
}): ReactNode {
  const run = useCancellable((file: File, signal) =>
    api.call("import_traces", { name: file.name, project_id: projectId }, { file, signal }),
  );
  const result = run.data;
  return (
    <Dialog
      title="Import traces"
      description="They are masked like those that an app sends, and the file itself is not kept."
      footer={
        result && (
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        )
      }
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        <FileDrop
          hint="OTLP, or an export from Langfuse or LangSmith, as JSON, JSON Lines or CSV"
          progress={run.isPending ? `Importing ${run.variables.name}…` : undefined}
          onFile={run.mutate}
        />
        <ErrorNotice error={run.error} />
        {result && (
          <>
            <p role="status" className="wrap-anywhere">
              {run.variables.name} has {plural(result.traces, "trace")}. Stored {plural(result.spans, "new span")}
              {result.already_present > 0 && `, and had ${plural(result.already_present, "span")} already`}.
            </p>
            <LeftOutNotices skipped={result.skipped} noun="span" />
            {result.warning && <Notice tone="warning">{result.warning}</Notice>}
          </>
        )}
      </div>
    </Dialog>
  );
}
