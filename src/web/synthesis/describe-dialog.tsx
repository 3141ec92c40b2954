import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { isPractice } from "../../core/models/practice.ts";
import { SAMPLES } from "../../core/synthesis/item-plans.ts";
import type { Task } from "../../core/workspace/tasks.ts";
import { skipToken, useApi, useApiMutation, useExtra } from "../api/queries.ts";
import { budgetOf, NO_CEILINGS, SpendPanel } from "../evals/run/spend-panel.tsx";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { BriefFields } from "./brief-fields.tsx";
import { useSettled } from "./use-settled.ts";

/** Starts a plan for a task's items. Without a task, it makes one. */
export function DescribeDialog({ task, onClose }: { task?: Task; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const { project } = useScope();
  const usual = useExtra(useApi("get_settings", {}))?.assistant_model;
  const [name, setName] = useState("");
  const [typed, setTyped] = useState<{ description: string; examples: string; model?: string }>({
    description: task?.instruction ?? "",
    examples: "",
  });
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const brief = { ...typed, model: typed.model ?? (usual && !isPractice(usual) ? usual : "") };
  const settled = useSettled(brief);
  const isComplete = settled.description.trim() !== "" && /.\/./.test(settled.model);
  const estimate = useApi("estimate_item_plan", isComplete ? { ...settled, task_id: task?.id } : skipToken, {
    keepPrevious: true,
  });
  const start = useApiMutation("plan_items", {
    inlineError: true,
    onSuccess({ task_id, plan_id }) {
      onClose();
      navigate(paths.itemPlan(task_id, plan_id));
    },
  });
  const target = task ? { task_id: task.id } : { new_task: { name, project_id: project?.id } };

  return (
    <FormDialog
      title="Write items from a description"
      description={`A model plans how real inputs differ and writes ${SAMPLES} samples. You check both before the rest is paid for.`}
      submitLabel="Plan and write samples"
      disabled={!isComplete || !estimate.data}
      status={start}
      onClose={onClose}
      onSubmit={() => start.mutate({ ...target, ...brief, budget: budgetOf(ceilings, estimate.data) })}
    >
      {!task && <TextField label="Name of the task" required maxLength={200} value={name} onChange={setName} />}
      <BriefFields brief={brief} onChange={(changes) => setTyped({ ...typed, ...changes })} />
      {isComplete && (
        <SpendPanel estimate={estimate.data} error={estimate.error} ceilings={ceilings} onChange={setCeilings} />
      )}
    </FormDialog>
  );
}
