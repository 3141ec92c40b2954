import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { selectProject } from "../frame/scope.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { formatCount, humanize } from "../ui/format.ts";
import { Facts } from "../ui/page.tsx";
import { Notice } from "../ui/states.tsx";

export function KilnDialog({ onClose }: { onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [path, setPath] = useState("");
  const run = useApiMutation("import_kiln_project", {
    inlineError: true,
    onSuccess({ project_id }) {
      selectProject(project_id);
      navigate(paths.tasks());
    },
  });

  if (run.data) {
    const { counts, left_out } = run.data;
    return (
      <Dialog
        size="small"
        title="The project is imported"
        onClose={onClose}
        footer={
          <Button data-autofocus variant="primary" onClick={onClose}>
            Done
          </Button>
        }
      >
        <Facts facts={Object.fromEntries(Object.entries(counts).map(([name, count]) => [humanize(name), formatCount(count)]))} />
        {left_out.length > 0 && (
          <Notice className="mt-4">
            Left out:
            <ul className="list-disc pl-4">
              {left_out.map((line) => (
                <li key={line}>{line}</li>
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
      onSubmit={() => run.mutate({ path: path.trim() })}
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
