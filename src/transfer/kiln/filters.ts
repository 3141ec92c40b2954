import type { Split } from "../../core/schemas.ts";
import { splitNamed } from "../import/mapping.ts";
import type { Note } from "./folder.ts";
import type { KilnEval, KilnRun } from "./records.ts";

/** An eval's items. Kiln selects them by a filter for each split, and Whetstone by tags that they all have. */
export interface Selection {
  tags: string[];
  /** Set where no tags of Kiln's say the same, so that the items get one. */
  addedTag?: string;
  /** Undefined for an item that is not the eval's. */
  splitOf(run: KilnRun): Split | undefined;
}

const SEALED_FIRST: Split[] = ["test", "val", "train"];

const termsOf = (filter: string): string[] =>
  filter.startsWith("multi_filter::")
    ? filter
        .slice("multi_filter::".length)
        .split(/(?<!\\)&/)
        .map((term) => term.replaceAll("\\&", "&"))
    : [filter];

const tagIn = (term: string): string | undefined => /^tag::(.+)$/s.exec(term)?.[1];

function isHighlyRated({ output: { rating }, repaired_output }: KilnRun): boolean {
  if (repaired_output) return true;
  if (typeof rating?.value !== "number") return false;
  return rating.type === "five_star" ? rating.value >= 4 : rating.type.startsWith("pass_fail") && rating.value === 1;
}

const meets = (run: KilnRun, term: string): boolean =>
  term === "all" || (term === "high_rating" ? isHighlyRated(run) : run.tags.some((tag) => tag === tagIn(term)));

export function selectionOf(evaluation: KilnEval, note: Note): Selection {
  const filters = new Map([
    ["test", evaluation.eval_set_filter_id],
    ["train", evaluation.train_set_filter_id],
  ]);
  for (const [name, split] of Object.entries(evaluation.splits ?? {})) {
    const ofRuns = !split?.source || split.source === "task_run";
    if (!ofRuns) note("An eval's split was left out: its inputs are not the task's runs.");
    filters.set(splitNamed(name) ?? name, ofRuns ? split?.filter_id : null);
  }
  const splits = SEALED_FIRST.flatMap((split) => {
    const filter = filters.get(split);
    return filter ? [{ split, terms: termsOf(filter) }] : [];
  });
  const terms = splits.flatMap((split) => split.terms).filter((term) => term !== "all");
  if (terms.some((term) => term !== "high_rating" && !tagIn(term)))
    note("An eval's filter is unknown, and selects nothing.");

  const splitOf = (run: KilnRun): Split | undefined =>
    splits.find((split) => split.terms.every((term) => meets(run, term)))?.split;
  const tags = terms.flatMap((term) => tagIn(term) ?? []);
  if (splits.length === 1 && tags.length === terms.length) return { tags, splitOf };
  const addedTag = `eval_${evaluation.id}`.slice(0, 200);
  return { tags: [addedTag], addedTag, splitOf };
}

export const mostSealed = (splits: Array<Split | undefined>): Split | undefined =>
  SEALED_FIRST.find((split) => splits.includes(split));
