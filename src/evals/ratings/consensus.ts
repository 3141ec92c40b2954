import type { Eval } from "../../core/evals/evals.ts";
import type { Score } from "../../core/evals/scores.ts";
import type { Split } from "../../core/schemas.ts";
import { average } from "../../core/statistics/evidence.ts";
import { OVERALL_SCORE, type Rater, raterIdOf, SETTLED_ID } from "../../core/workspace/ratings.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { type CoveredOutput, coveredOutputs, readerFor } from "./covered.ts";

/** One rater's value, on the scale of an eval's score. */
export interface Vote {
  rater?: Rater;
  value: number;
  note: string;
}

/** What people say of one output. */
export interface Consensus {
  /** The settled value, or else the raters' mean. */
  human: number;
  /** The reason for the settled value, or else all of the raters'. */
  note: string;
  /** The raters' own values, which settling leaves as they were. */
  votes: Vote[];
  isSettled: boolean;
  rating_ids: string[];
}

/** People's value for each output that they have rated on a score. Of an output itself it keeps what `pick` returns. */
export async function consensusOn<Picked>(
  services: Services,
  db: Db,
  { evaluation, score, splits }: { evaluation: Eval; score: Score; splits: Split[] },
  pick: (output: CoveredOutput) => Picked,
): Promise<{ outputs: Array<Picked & Consensus>; without_scale: number; left_out: number }> {
  const found = [];
  for await (const page of coveredOutputs(services, db, evaluation, { scores: [score], splits })) {
    for (const output of page) {
      const opinions = output.opinions.map(({ rating: { id, rater, note }, rated }) => ({ id, rater, note, rated }));
      found.push({ picked: pick(output), opinions });
    }
  }
  const values = found.flatMap(({ opinions }) => opinions.map(({ rated }) => rated));
  const read = readerFor(score, values);
  const outputs = found.flatMap(({ picked, opinions }) => {
    const all = opinions.flatMap(({ rater, note, rated }): Vote | [] => {
      const value = read(rated);
      return value === null ? [] : { rater, value, note };
    });
    return all.length > 0 ? [{ ...picked, ...combine(all), rating_ids: opinions.map(({ id }) => id) }] : [];
  });
  return {
    outputs,
    without_scale: values.filter(({ key, scale }) => key === OVERALL_SCORE && scale === null).length,
    left_out: values.filter((rated) => read(rated) === null).length,
  };
}

function combine(all: Vote[]): Omit<Consensus, "rating_ids"> {
  const settled = all.find((vote) => raterIdOf(vote) === SETTLED_ID);
  const votes = all.filter((vote) => vote !== settled);
  return {
    human: settled?.value ?? average(votes.map(({ value }) => value)),
    note: settled?.note || votes.flatMap(({ note }) => note || []).join("\n"),
    votes,
    isSettled: settled !== undefined,
  };
}
