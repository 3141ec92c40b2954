import { Check } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { formatCeiling, formatSpend } from "../../../core/models/format-spend.ts";
import type { Budget } from "../../../core/schemas.ts";
import { useWrite } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog, type DialogProps } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/fields.tsx";
import { ErrorNotice } from "../../ui/states.tsx";
import { useModel } from "../model.ts";
import { type BudgetFields, fieldsOf, readBudget } from "./budget-fields.ts";

interface BudgetDialogProps extends Pick<DialogProps, "title" | "description" | "size" | "onClose" | "children"> {
  /** The conversation that holds the budget; undefined for one that has yet to start. */
  summary: Conversation | undefined;
  proposed: Budget;
  /** The amounts go on top of the ceiling. Otherwise they are what may be spent from now on. */
  adding?: boolean;
  acceptLabel: string;
  declineLabel: string;
  /** Null declines. The dialog stays until this has succeeded. */
  answer(budget: Budget | null): Promise<unknown>;
}

/** Asks for autonomy, with the ceiling that goes with it. */
export function BudgetDialog({
  summary,
  proposed,
  adding,
  acceptLabel,
  declineLabel,
  answer,
  size = "small",
  children,
  ...dialog
}: BudgetDialogProps): ReactNode {
  const formId = useId();
  const grant = summary?.budget;
  const raised = adding ? grant : undefined;
  const needsTokens = useModel(summary).needsTokens && !raised?.tokens;
  const [fields, setFields] = useState(fieldsOf(proposed));
  const [errors, setErrors] = useState<Partial<BudgetFields>>();
  const { mutate, isPending, variables, error } = useWrite(answer, { inlineError: true, onSuccess: dialog.onClose });

  const field = (name: keyof BudgetFields) => ({
    value: fields[name],
    error: errors?.[name],
    placeholder: raised?.[name] ? "Add none" : "No limit",
    onChange: (value: string) => setFields({ ...fields, [name]: value }),
  });

  return (
    <Dialog
      {...dialog}
      size={size}
      footer={
        <>
          <ErrorNotice error={error} className="mb-1 w-full" />
          <Button busy={isPending && !variables} onClick={() => isPending || mutate(null)}>
            {declineLabel}
          </Button>
          <Button type="submit" form={formId} variant="primary" busy={isPending && variables !== null}>
            {acceptLabel}
          </Button>
        </>
      }
    >
      {/* The dialog may open while the user is typing, and their next Enter must not grant anything. */}
      <form
        id={formId}
        data-autofocus
        tabIndex={-1}
        className="flex flex-col gap-4 outline-none"
        onSubmit={(event) => {
          event.preventDefault();
          const read = readBudget(fields, needsTokens);
          setErrors(read.errors);
          if (!read.errors && !isPending) mutate(read.budget);
        }}
      >
        {children}
        <div className="grid grid-cols-3 gap-x-3 gap-y-1.5">
          <TextField label={adding ? "Dollars to add" : "Budget in dollars"} inputMode="decimal" {...field("usd")} />
          <TextField label={adding ? "Tokens to add" : "Budget in tokens"} {...field("tokens")} />
          <TextField label={adding ? "Calls to add" : "Budget in calls"} {...field("calls")} />
          <p className="col-span-3 text-xs text-muted">
            {raised && `This goes on top of the present ${formatCeiling(raised)}. `}
            {!raised &&
              grant &&
              grant.spent.tokens > 0 &&
              `This counts from now, on top of the ${formatSpend(grant.spent)} used so far. `}
            At any limit, work pauses and asks you for more. Nothing is lost. Using your apps needs a limit in calls.
            {needsTokens && " This model's price is unknown, so a limit in dollars can't hold it."}
          </p>
        </div>
      </form>
    </Dialog>
  );
}

const AUTO_ALLOWS = [
  "Take steps without asking for your approval",
  "Start jobs that call models",
  "Hand work to sub-agents",
  "Keep going after you close this page",
];

export function AutoModeTerms(): ReactNode {
  return (
    <div className="flex flex-col gap-1.5">
      <p className="font-medium">Within the budget, the assistant may:</p>
      <ul className="flex flex-col gap-1">
        {AUTO_ALLOWS.map((allowed) => (
          <li key={allowed} className="flex items-center gap-2">
            <Check className="text-primary" />
            {allowed}
          </li>
        ))}
      </ul>
      <p className="text-muted">It still can't delete anything, change settings or read test items.</p>
    </div>
  );
}
