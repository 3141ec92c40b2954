import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { plural } from "../../core/format.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi, useExtra } from "../api/queries.ts";
import { ResplitDialog } from "../dataset/resplit-dialog.tsx";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/states.tsx";

export function SplitOverlapWarning({ task }: { task: TaskDetail }): ReactNode {
  const overlap = useExtra(useApi("get_split_overlap", { task_id: task.id }));
  const example = overlap?.example_ids[0];
  const [resplitting, setResplitting] = useState(false);
  return (
    <>
      {overlap && example && (
        <Notice tone="warning">
          <div className="flex items-center gap-4">
            <p className="flex-1">
              {plural(overlap.items, "item has", "items have")} a near copy, or an item of the same group, in another
              split. Scores on val and test may then look better than they are.{" "}
              <Link href={paths.item(task.id, example)} className="text-link">
                See one
              </Link>
            </p>
            <Button onClick={() => setResplitting(true)}>Split again</Button>
          </div>
        </Notice>
      )}
      {resplitting && <ResplitDialog task={task} onClose={() => setResplitting(false)} />}
    </>
  );
}
