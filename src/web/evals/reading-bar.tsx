import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { EvalConfig } from "../../core/evals/evals.ts";
import { formatCount } from "../../core/format.ts";
import { Split } from "../../core/schemas.ts";
import { Button } from "../ui/button.tsx";
import { asOptions, type Option, Segmented, Select, wordOptions } from "../ui/fields.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { ALL_ITEMS, baselineOf, type Reading } from "./reading.ts";

export const SPLITS: Array<Option<Split | typeof ALL_ITEMS>> = [
  { value: ALL_ITEMS, label: "All" },
  ...wordOptions(Split.options),
];

/** Chooses the split, judge, score and baseline. A choice among one is left out. */
export function ReadingBar({ reading, judges }: { reading: Reading; judges: EvalConfig[] }): ReactNode {
  const [, setParams] = useQueryParams();
  const { evaluation, judge, score, runConfigs, address } = reading;
  const scores = evaluation.scores.map(({ key, name }) => ({ value: key, label: name }));
  const choice = (label: string, value: string, options: Option[]) =>
    options.length > 1 && (
      <div className="flex items-center gap-2 text-muted">
        {label}
        <Select
          aria-label={label}
          className="w-auto max-w-56 truncate text-base-content"
          value={value}
          options={options}
          onChange={(chosen) => setParams({ [label.toLowerCase()]: chosen })}
        />
      </div>
    );
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-5 gap-y-2 border-b border-line px-6 py-2.5">
      <Segmented
        label="Split"
        value={address.split ?? ALL_ITEMS}
        options={SPLITS}
        onChange={(split) => setParams({ split, sample: "", seed: "" })}
      />
      {address.sample && (
        <Button title="Show the whole split" onClick={() => setParams({ sample: "", seed: "" })}>
          A sample of {formatCount(address.sample)}
          <X className="text-muted" />
        </Button>
      )}
      {choice("Judge", judge.id, asOptions(judges))}
      {choice("Score", score.key, scores)}
      {choice("Baseline", baselineOf(reading) ?? "", asOptions(runConfigs))}
    </div>
  );
}
