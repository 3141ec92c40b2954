import type { Score } from "../../core/evals/scores.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { TestComparison } from "../../core/optimiser/optimisation.ts";
import type { CaseResult } from "../../evals/executor/executor.ts";
import type { Evaluation, TestCase } from "../../evals/executor/plan.ts";
import type { DescribeOptions } from "../../models/index.ts";
import type { Caller, Viewer } from "../../operations/caller.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Trial, Variant } from "../search/search.ts";

/** An item, or for a rubric one rated output of an item. */
export interface SearchCase extends TestCase {
  id: string;
  /** For a rubric: the person's score and their reason. */
  rating?: { value: number; note: string };
}

export type Runnable = Pick<Evaluation<SearchCase>, "target" | "judges">;

/** The baseline or the winner, as it is stored. */
export interface Stored {
  run_config_id: string | null;
  eval_config_id: string;
}

/** What each side of the look scored on one test case. */
export interface TestPair {
  /** Cases that are not independent share it. */
  cluster: number;
  baseline: Trial["scores"];
  winner: Trial["scores"];
}

/** The thing that is optimised, which is a run config or a judge. The search and the job are the same for both. */
export interface Subject {
  name: string;
  /** What is optimised, and then each score that must not get worse. */
  scores: [Score, ...Score[]];
  baseline: Variant;
  stored: Stored;
  callsPerItem: number;
  /** Whose calls count against `max_calls`. */
  counted: "target" | "judges";
  /** Every model that a variant may call. */
  models: ModelRef[];
  /** Throws if the caller may not run the user's own code that it needs. */
  admit(tx: Tx, caller: Caller, grantId: string | null): Promise<void>;

  cases(db: Db, split: "train" | "val" | "test"): AsyncIterable<SearchCase[]>;
  /** Those of the train and val cases that are still there. */
  find(db: Db, ids: string[]): Promise<SearchCase[]>;
  testSize(db: Db, viewer: Viewer): Promise<number>;
  /** It starts nothing. Close its target and judges after use. */
  prepare(db: Db, variant: Variant, options?: DescribeOptions): Promise<Runnable>;
  scoresOf(result: CaseResult<SearchCase>): Trial["scores"];
  describe(result: CaseResult<SearchCase>): Pick<Trial, "feedback" | "example">;

  /** Which look at test the winner would get. Throws where it could get none. */
  previewLook(db: Db): Promise<number>;
  /** Stores the winner. It is the only candidate that ever appears outside the optimisation. */
  store(tx: Tx, winner: Variant): Promise<Stored>;
  /** Enters the look in the ledger, before any test item is run. Returns its number. */
  enterLook(tx: Tx, winner: Stored): Promise<number>;
  storeResults(tx: Tx, side: Stored, results: CaseResult<SearchCase>[]): Promise<void>;
  /** Returns the write that stores the verdict. */
  compare(db: Db, winner: Stored, look: { number: number; pairs: TestPair[] }): Promise<(tx: Tx) => Promise<Verdict>>;
}

export type Verdict = Omit<TestComparison, "guards">;
