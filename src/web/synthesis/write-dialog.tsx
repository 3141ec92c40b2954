import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import {
  FEWEST_ITEMS,
  ItemCount,
  type ItemPlan,
  MOST_ITEMS,
  SAMPLES,
  USUAL_ITEMS,
} from "../../core/synthesis/item-plans.ts";
import { api } from "../api/client.ts";
import { skipToken, useApi, useWrite } from "../api/queries.ts";
import { budgetOf, NO_CEILINGS, SpendPanel } from "../evals/run/spend-panel.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";

interface WriteDialogProps {
  plan: ItemPlan;
  what: "samples" | "items";
  onClose(): void;
}

export function WriteDialog({ plan: { id }, what, onClose }: WriteDialogProps): ReactNode {
  const [typed, setTyped] = useState(String(USUAL_ITEMS));
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const count = what === "items" ? ItemCount.safeParse(Number(typed)).data : undefined;
  const isComplete = what === "samples" || count !== undefined;
  const estimate = useApi("estimate_items", isComplete ? { id, count } : skipToken);
  const budget = budgetOf(ceilings, estimate.data);
  const start = useWrite(
    (_: undefined) =>
      what === "items" ? api.call("write_items", { id, count, budget }) : api.call("write_samples", { id, budget }),
    { inlineError: true, onSuccess: onClose },
  );
  return (
    <FormDialog
      title={what === "items" ? "Write the items" : "Write new samples"}
      description={
        what === "items" && "They are dealt into train, val and test. The samples, which you have seen, go to train."
      }
      submitLabel={`Write ${what === "items" ? plural(count ?? 0, "item") : plural(SAMPLES, "sample")}`}
      disabled={!estimate.data}
      status={start}
      onClose={onClose}
      onSubmit={() => start.mutate(undefined)}
    >
      {what === "items" && (
        <TextField
          label="Items"
          type="number"
          required
          min={FEWEST_ITEMS}
          max={MOST_ITEMS}
          hint={`From ${FEWEST_ITEMS} to ${MOST_ITEMS}. With fewer than 300, test can confirm only a large gain.`}
          value={typed}
          onChange={setTyped}
        />
      )}
      {isComplete && (
        <SpendPanel estimate={estimate.data} error={estimate.error} ceilings={ceilings} onChange={setCeilings} />
      )}
    </FormDialog>
  );
}
