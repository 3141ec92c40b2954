import type { Client, InputOf, OutputOf } from "../../core/client.ts";
import type { Optimisation } from "../../core/optimiser/optimisation.ts";

export interface Stored {
  applied: OutputOf<"apply_eval">;
  /** What the source itself asks of the search. Flags win over it. */
  request: Partial<InputOf<"start_optimisation">>;
  /** Removes what was stored for a search that never starts. */
  discard?(): Promise<void>;
}

/** A data file with flags, or a suite: where an optimisation's eval and baseline come from. */
export interface Source {
  /** By part, the file that its text was read from. */
  files: Record<string, string>;
  /** Stores the eval and the baseline, which can be run for as long as `use` does. */
  withStored<T>(client: Client, use: (stored: Stored) => Promise<T>): Promise<T>;
  /** Writes a winner, where the source can also hold texts in place. It returns the files that it changed. */
  writeInPlace?(client: Client, report: Optimisation): Promise<string[]>;
}
