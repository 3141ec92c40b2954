import { z } from "zod";
import { StopReason } from "../../core/optimiser/optimisation.ts";

/** The optimised score, and then each guard's. All are turned so that higher is better. */
const Scores = z.array(z.number());

const Failure = z.object({
  item_id: z.string(),
  /** The candidate that it last failed under. */
  candidate: z.number(),
  /** How many rewrites have been shown it, and were not kept. */
  tries: z.number(),
});
export type Failure = z.infer<typeof Failure>;

const Fix = z.object({
  candidate: z.number(),
  item_id: z.string(),
  /** The least score at which the item still counts as fixed. */
  needs: z.number(),
  /** Whether it has survived a later rewrite, and so was more than luck. */
  held: z.boolean(),
});
export type Fix = z.infer<typeof Fix>;

/** All that the search remembers between steps, apart from its candidates. It holds no item's text. */
export const SearchState = z.object({
  /** Outputs that came from storage count too, so that a step that is run again makes the same choices. */
  calls: z.number(),
  /** The most calls that one item has taken, as a conversation may. */
  mostCallsPerItem: z.number(),
  /** The best candidate on val so far. */
  leader: z.number(),
  /** The end of the chain of kept rewrites that starts at the leader. */
  tip: z.number(),
  /** By candidate, its scores on the first so many val items. Null where an item could not be scored. */
  val: z.record(z.string(), z.array(Scores.nullable())),
  /** The train items that are known to fail, the next to be shown first. */
  failures: z.array(Failure),
  /** Train items that rewrites have failed to fix too often. */
  givenUp: z.array(z.string()),
  fixes: z.array(Fix),
  /** How many train items have been run in search of failures. It goes round the split. */
  scanned: z.number(),
  batchSize: z.number(),
  lastRace: z.object({ calls: z.number(), tip: z.number() }),
  /** How many races in a row the chain has not won. */
  racesNotWon: z.number(),
  stopReason: StopReason.nullable(),
});
export type SearchState = z.infer<typeof SearchState>;

export const initialState = (): SearchState => ({
  calls: 0,
  mostCallsPerItem: 1,
  leader: 0,
  tip: 0,
  val: {},
  failures: [],
  givenUp: [],
  fixes: [],
  scanned: 0,
  batchSize: 1,
  lastRace: { calls: 0, tip: 0 },
  racesNotWon: 0,
  stopReason: null,
});
