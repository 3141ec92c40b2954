import type { ReactNode } from "react";
import type { EvalConfig } from "../../core/evals/evals.ts";
import { Split } from "../../core/schemas.ts";
import { asOptions, type Option, Segmented, Select, wordOptions } from "../ui/fields.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { ALL_ITEMS, baselineOf, type Reading } from "./reading.ts";
import { likelySample, sampleFrom, sampleKey, sampleOptions, sampleParams } from "./samples.ts";

export const SPLITS: Array<Option<Split | typeof ALL_ITEMS>> = [
  { value: ALL_ITEMS, label: "All" },
  ...wordOptions(Split.options),
];

interface ReadingBarProps {
  reading: Reading;
  judges: EvalConfig[];
  /** Pairs have one score, and their judge's own baseline. */
  isOfPairs: boolean;
}

/** Chooses the split, sample, judge, score and baseline. A choice among one is left out. */
export function ReadingBar({ reading, judges, isOfPairs }: ReadingBarProps): ReactNode {
  const [, setParams] = useQueryParams();
  const { evaluation, judge, score, scored, runConfigs, address } = reading;
  const scores = evaluation.scores.map(({ key, name }) => ({ value: key, label: name }));
  const choice = (
    label: string,
    value: string,
    options: Option[],
    onChange = (chosen: string) => setParams({ [label.toLowerCase()]: chosen }),
  ) =>
    options.length > 1 && (
      <div className="flex items-center gap-2 text-muted">
        {label}
        <Select
          aria-label={label}
          className="w-auto max-w-56 text-base-content"
          value={value}
          options={options}
          onChange={onChange}
        />
      </div>
    );
  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-5 gap-y-2 border-b border-line px-6 py-2.5">
      <Segmented
        label="Split"
        value={address.split ?? ALL_ITEMS}
        options={SPLITS}
        onChange={(split) => setParams({ split, ...sampleParams(likelySample(scored, Split.safeParse(split).data)) })}
      />
      {choice("Sample", sampleKey(address), sampleOptions(scored, address.split, address), (key) =>
        setParams({ split: address.split ?? ALL_ITEMS, ...sampleParams(sampleFrom(key)) }),
      )}
      {choice("Judge", judge.id, asOptions(judges))}
      {!isOfPairs && choice("Score", score.key, scores)}
      {!isOfPairs && choice("Baseline", baselineOf(reading) ?? "", asOptions(runConfigs))}
    </div>
  );
}
