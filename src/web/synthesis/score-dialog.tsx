import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { InputOf } from "../../core/client.ts";
import type { ItemPlan } from "../../core/synthesis/item-plans.ts";
import type { Task } from "../../core/workspace/tasks.ts";
import { useApiMutation } from "../api/queries.ts";
import { budgetOf, NO_CEILINGS, SpendPanel } from "../evals/run/spend-panel.tsx";
import { paths } from "../frame/paths.ts";
import { ModelField } from "../settings/model-field.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";

/** The cheapest judge that suits the answers, and what it does. */
function judgeFor(task: Task, { outline, model }: ItemPlan) {
  if (task.output_schema) return { judge: { type: "fields_equal" }, does: "has the expected fields" } as const;
  if (outline?.labels.length)
    return { judge: { type: "exact", ignore_case: true }, does: "is the expected label" } as const;
  return {
    judge: { type: "answer_correctness", model },
    does: `gives the expected facts, as ${model} judges it`,
  } as const;
}

function firstPrompt(task: Task, { description, outline }: ItemPlan): string {
  const labels = task.output_schema ? [] : (outline?.labels ?? []);
  return labels.length > 0
    ? `${description}\n\nAnswer with one of these and nothing else: ${labels.join(", ")}.`
    : description;
}

/** Makes a run config and an eval for the written items, and runs them. */
export function ScoreDialog({ task, plan, onClose }: { task: Task; plan: ItemPlan; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [config, setConfig] = useState({ model: plan.model, system: firstPrompt(task, plan) });
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const { judge, does } = judgeFor(task, plan);
  const definition: InputOf<"apply_eval"> = {
    task: { id: task.id },
    eval: { name: "Accuracy", judge },
    run_configs: [config],
  };
  // A dry run stores its run config, so it waits to be asked for, and is not made as the user types.
  const dryRun = useApiMutation("apply_eval", { inlineError: true });
  const estimate = dryRun.data?.estimates[0];
  function change(changes: Partial<typeof config>): void {
    setConfig({ ...config, ...changes });
    dryRun.reset();
  }
  const start = useApiMutation("apply_eval", {
    inlineError: true,
    onSuccess: ({ eval_id }) => navigate(paths.eval(task.id, eval_id)),
  });
  return (
    <FormDialog
      title="Score a prompt"
      description={`An output passes if it ${does}. You can add other judges on the eval's page.`}
      submitLabel={estimate ? "Run the eval" : "Estimate the cost"}
      status={estimate ? start : dryRun}
      onClose={onClose}
      onSubmit={() =>
        estimate
          ? start.mutate({ ...definition, budget: budgetOf(ceilings, estimate) })
          : dryRun.mutate({ ...definition, dry_run: true })
      }
    >
      <TextArea label="Prompt" required rows={6} value={config.system} onChange={(system) => change({ system })} />
      <ModelField label="Model to score" value={config.model} onChange={(model) => change({ model: model.trim() })} />
      {config.model === plan.model && <p className="text-muted">A model tends to score high on items that it wrote.</p>}
      {estimate && <SpendPanel estimate={estimate} error={null} ceilings={ceilings} onChange={setCeilings} />}
    </FormDialog>
  );
}
