import type { ReactNode } from "react";
import type { Score } from "../../core/evals/scores.ts";
import { reflects } from "../../core/optimiser/request.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import { Checklist } from "../ui/checklist.tsx";
import { Checkbox, TextArea, TextField } from "../ui/fields.tsx";
import type { Draft } from "./draft.ts";

const MOST_SEEDS = 20;

export function marginUnit({ type, unit }: Score): string {
  const name = type === "pass_fail" ? "points" : type === "five_star" ? "stars" : unit;
  return name ? `, in ${name}` : "";
}

interface MoreOptionsProps {
  draft: Draft;
  scores: Score[];
  /** The run configs whose texts could seed the search. */
  others: RunConfig[];
  onChange(changes: Partial<Draft>): void;
}

export function MoreOptions({ draft, scores, others, onChange }: MoreOptionsProps): ReactNode {
  const { goal, guards } = draft;
  function guard(key: string, margin: string | undefined): void {
    const { [key]: _, ...rest } = guards;
    onChange({ guards: margin === undefined ? rest : { ...rest, [key]: margin } });
  }
  return (
    <details>
      <summary className="w-fit text-muted">Rules and limits</summary>
      <div className="mt-3 flex flex-col gap-3">
        {reflects(goal) && (
          <>
            <TextArea
              label="Rules"
              hint="For the reflection model to follow, one on each line."
              optional
              rows={2}
              value={draft.rules}
              onChange={(rules) => onChange({ rules })}
            />
            <TextArea
              label="Passages to keep"
              hint="One on each line. A candidate that changes one is dropped."
              optional
              rows={2}
              value={draft.keep}
              onChange={(keep) => onChange({ keep })}
            />
            <TextField
              label="Most words"
              className="w-40"
              optional
              type="number"
              min={1}
              value={draft.maxWords}
              onChange={(maxWords) => onChange({ maxWords })}
            />
          </>
        )}
        {goal !== "rubric" &&
          scores.slice(1).map((score) => (
            <div key={score.key} className="flex flex-col gap-2">
              <Checkbox
                label={`“${score.name}” must not get worse`}
                checked={score.key in guards}
                onChange={(on) => guard(score.key, on ? "" : undefined)}
              />
              {score.key in guards && (
                <TextField
                  label={`Loss allowed in “${score.name}”${marginUnit(score)}`}
                  className="ml-6 max-w-80"
                  type="number"
                  min={0}
                  step="any"
                  placeholder="0"
                  value={guards[score.key] ?? ""}
                  onChange={(margin) => guard(score.key, margin)}
                />
              )}
            </div>
          ))}
        {reflects(goal) && goal !== "rubric" && others.length > 0 && (
          <Checklist
            label="Try these first"
            entries={others}
            chosen={draft.seedIds}
            most={MOST_SEEDS}
            onChange={(seedIds) => onChange({ seedIds })}
          />
        )}
        <Checkbox
          label="Pay for new outputs instead of using stored ones"
          checked={draft.fresh}
          onChange={(fresh) => onChange({ fresh })}
        />
      </div>
    </details>
  );
}
