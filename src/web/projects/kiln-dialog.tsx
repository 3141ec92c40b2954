import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { formatCount, humanize } from "../../core/format.ts";
import { api } from "../api/client.ts";
import { useCancellable } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { selectProject } from "../frame/scope.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Facts } from "../ui/page.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

export function KilnDialog({ onClose }: { onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [path, setPath] = useState("");
  const run = useCancellable((path: string, signal) => api.call("import_kiln_project", { path }, { signal }), {
    onSuccess({ project_id }) {
      selectProject(project_id);
      navigate(paths.tasks());
    },
    onCancelled: () => toast("Cancelled the import"),
  });

  if (run.data) {
    const { project_id: _, project_name, left_out, ...counts } = run.data;
    return (
      <Dialog
        size="small"
        title={`Imported “${project_name}”`}
        onClose={onClose}
        footer={
          <Button data-autofocus variant="primary" onClick={onClose}>
            Done
          </Button>
        }
      >
        <Facts
          facts={Object.fromEntries(
            Object.entries(counts).map(([name, count]) => [humanize(name), formatCount(count)]),
          )}
        />
        {left_out.length > 0 && (
          <Notice className="mt-4">
            Left out or changed:
            <ul className="list-disc pl-4">
              {left_out.map(({ message, count }) => (
                <li key={message}>
                  {message} <span className="text-muted">({formatCount(count)})</span>
                </li>
              ))}
            </ul>
          </Notice>
        )}
      </Dialog>
    );
  }
  return (
    <FormDialog
      size="small"
      title="Import a Kiln project"
      description="Brings its tasks, items, ratings, prompts, run configs, evals, judges and stored scores. The folder is only read."
      submitLabel="Import"
      status={run}
      onClose={onClose}
      onSubmit={() => run.mutate(path.trim())}
    >
      <TextField
        label="Folder"
        required
        spellCheck={false}
        hint="The full path of the folder that holds project.kiln, on the machine where Whetstone runs."
        value={path}
        onChange={setPath}
      />
    </FormDialog>
  );
}
