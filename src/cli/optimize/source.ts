import type { Client, InputOf, OutputOf } from "../../core/client.ts";

/** A data file with flags, or a suite: where an optimisation's eval and baseline come from. */
export interface Source {
  /** By part, the file that its text was read from. */
  files: Record<string, string>;
  /** Stores the eval and the baseline. */
  apply(client: Client): Promise<{
    applied: OutputOf<"apply_eval">;
    /** What the source itself asks of the search. Flags win over it. */
    request: Partial<InputOf<"start_optimisation">>;
    /** Removes what was stored for a search that never starts. */
    discard?(): Promise<void>;
  }>;
}
