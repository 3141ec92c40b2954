import { RatingScale } from "../../core/evals/scores.ts";
import { isJsonObject } from "../../core/json.ts";
import type { Split } from "../../core/schemas.ts";
import { type ItemInput, MAX_TAGS_PER_ITEM } from "../../core/workspace/items.ts";
import { ratedScore, withValues } from "../../core/workspace/ratings.ts";
import type { NewItem } from "../../workspace/index.ts";
import { toValue, unwrapped } from "../read/cells.ts";
import { mostSealed, type Selection } from "./filters.ts";
import type { KilnTaskFolder, Note } from "./folder.ts";
import type { KilnRun } from "./records.ts";

/** The task's items, by the id of the run that each was. */
export function itemsOf(task: KilnTaskFolder, selections: Selection[], note: Note): Map<string, NewItem> {
  const runs = task.runs.filter((run) => !run.eval_source);
  // An input that one eval tests on must not be open to an agent through another.
  const splits = new Map<string, Split | undefined>();
  for (const run of runs) {
    splits.set(run.input, mostSealed([splits.get(run.input), ...selections.map(({ splitOf }) => splitOf(run))]));
  }
  const items = runs.map((run): [string, NewItem] => {
    const added = selections.flatMap(({ addedTag, splitOf }) => (addedTag && splitOf(run) ? addedTag : []));
    const item = {
      input: task.input_json_schema ? structured(run.input) : run.input,
      output: run.output.output,
      expected: run.repaired_output?.output,
      tags: [...added, ...run.tags].slice(0, MAX_TAGS_PER_ITEM),
      split: splits.get(run.input),
      metadata: { kiln_id: run.id },
      ratings: ratingsOf(task, run, note),
    };
    return [run.id, item];
  });
  return new Map(items);
}

function structured(input: string): ItemInput {
  const value = toValue(unwrapped(input) ?? input);
  return isJsonObject(value) ? value : input;
}

function ratingsOf(
  { requirements }: KilnTaskFolder,
  { output: { output, rating } }: KilnRun,
  note: Note,
): NewItem["ratings"] {
  if (!rating) return [];
  const nameOf = (key: string): string | undefined =>
    /^named::(.+)$/s.exec(key)?.[1] ?? requirements.find(({ id }) => id === key)?.name;
  const given = [
    { ...rating, name: "Overall rating" },
    ...Object.entries(rating.requirement_ratings).map(([key, each]) => ({ ...each, name: nameOf(key) })),
  ];
  const values = given.flatMap(({ name, type, value }) => {
    if (typeof value !== "number") return [];
    if (name && type !== "custom") return ratedScore(name, value, RatingScale.safeParse(type).data ?? null);
    note("A rating was left out: it has a custom scale, or its requirement is gone.");
    return [];
  });
  return values.length > 0 ? [{ output, values: withValues([], values) }] : [];
}
