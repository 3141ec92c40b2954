import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { SCORE_TYPES } from "../../../core/evals/figures.ts";
import { MOST_SCORES, type NewScore, ScoreType } from "../../../core/evals/scores.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { numberOrUnset, SelectField, TextField } from "../../ui/fields.tsx";

const TYPES = ScoreType.options.map((value) => ({ value, label: SCORE_TYPES[value] }));
const DIRECTIONS = [
  { value: "higher", label: "Higher" },
  { value: "lower", label: "Lower" },
] as const;

/** A score as it is typed. It keeps a number's fields while another scale is chosen. */
export interface ScoreDraft extends Record<"name" | "instruction" | "min" | "max" | "pass_at" | "unit", string> {
  type: ScoreType;
  better: "higher" | "lower";
}

export const scoreDraft = (name: string, type: ScoreType): ScoreDraft => ({
  ...{ name, type, instruction: "", better: "higher" },
  ...{ min: "0", max: "10", pass_at: "", unit: "" },
});

export function scoreOf({ name, type, instruction, better, min, max, pass_at, unit }: ScoreDraft): NewScore {
  const score = { name, type, instruction: instruction.trim() || undefined };
  if (type !== "number") return score;
  const limits = { min: numberOrUnset(min), max: numberOrUnset(max), pass_at: numberOrUnset(pass_at) };
  return { ...score, ...limits, better, unit: unit.trim() || undefined };
}

interface ScoreFieldsProps {
  scores: ScoreDraft[];
  /** Whether the first of them is the eval's first, which decides verdicts. */
  hasMain: boolean;
  /** Whether a model gives them, and so reads what to look for. */
  byModel: boolean;
  onChange(scores: ScoreDraft[]): void;
}

export function ScoreFields({ scores, hasMain, byModel, onChange }: ScoreFieldsProps): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      {scores.map((score, index) => {
        const change = (part: Partial<ScoreDraft>) => onChange(scores.with(index, { ...score, ...part }));
        return (
          <fieldset
            key={index}
            aria-label={`Score ${index + 1}`}
            className="grid grid-cols-[1fr_1fr_auto] items-end gap-3 rounded-box border border-line p-3"
          >
            <TextField
              label={hasMain && index === 0 ? "Main score" : "Score"}
              required
              maxLength={200}
              value={score.name}
              onChange={(name) => change({ name })}
            />
            <SelectField label="Scale" value={score.type} options={TYPES} onChange={(type) => change({ type })} />
            <IconButton
              icon={X}
              label="Remove this score"
              disabled={scores.length === 1}
              onClick={() => onChange(scores.toSpliced(index, 1))}
            />
            {score.type === "number" && <NumberFields score={score} needsEnds={byModel} onChange={change} />}
            {byModel && (
              <TextField
                label="What to look for"
                optional
                className="col-span-full"
                value={score.instruction}
                onChange={(instruction) => change({ instruction })}
              />
            )}
          </fieldset>
        );
      })}
      {scores.length < MOST_SCORES && (
        <Button
          icon={Plus}
          className="self-start"
          onClick={() => onChange([...scores, scoreDraft("", byModel ? "five_star" : "pass_fail")])}
        >
          Add a score
        </Button>
      )}
    </div>
  );
}

function NumberFields({
  score,
  needsEnds,
  onChange,
}: {
  score: ScoreDraft;
  needsEnds: boolean;
  onChange(part: Partial<ScoreDraft>): void;
}): ReactNode {
  const typed = (name: "min" | "max" | "pass_at" | "unit") => ({
    value: score[name],
    onChange: (text: string) => onChange({ [name]: text }),
  });
  const end = { type: "number", step: "any", required: needsEnds, placeholder: needsEnds ? undefined : "None" };
  return (
    <div className="col-span-full grid grid-cols-5 gap-3">
      <TextField label="Lowest" {...end} {...typed("min")} />
      <TextField label="Highest" {...end} {...typed("max")} />
      <SelectField
        label="Better"
        value={score.better}
        options={DIRECTIONS}
        onChange={(better) => onChange({ better })}
      />
      <TextField label="Passes at" type="number" step="any" {...typed("pass_at")} />
      <TextField label="Unit" maxLength={20} {...typed("unit")} />
    </div>
  );
}
