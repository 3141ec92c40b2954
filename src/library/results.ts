export interface Estimate {
  /** Null where no row has a score. */
  mean: number | null;
  ci95: [number, number] | null;
}

/** `mean` and `ci95` are those of the first score. */
export interface TargetResult extends Estimate {
  target: string;
  run_config_id: string;
  total: number;
  scored: number;
  errors: number;
  cost_usd: number | null;
  cut_off: number;
  reused: number;
  /** By the score's name in lower case, with `_` for spaces. */
  scores: Record<string, Estimate>;
}

export interface Difference {
  difference: number | null;
  ci95: [number, number] | null;
  p_value: number | null;
  verdict: "better" | "worse" | "inconclusive" | null;
}

export interface Comparison extends Difference {
  baseline_id: string;
  candidate_id: string;
}

export interface BaselineComparison extends Difference {
  target: string;
  score: string;
  before: number | null;
  after: number | null;
  wins: number;
  losses: number;
  /** The rows that passed in the baseline and now fail. */
  regressions: string[];
}

export interface GateResult {
  rule: "min" | "max" | "fail_on" | "margin" | "no_regressions";
  score: string;
  target: string;
  status: "passed" | "failed" | "undecided" | "skipped";
  passed: boolean;
  message: string;
}

/** What `whetstone run --json` prints for one suite. */
export interface SuiteResult {
  name: string;
  file: string;
  status: "passed" | "failed" | "incomplete";
  /** Whether every row was scored, and no gate failed or was left undecided. */
  passed: boolean;
  /** Why it did not pass, a line each. */
  problems: string[];
  /** One for each target, in order. */
  results: TargetResult[];
  /** Each later target against the first. */
  comparisons: Comparison[];
  /** Each target against the baseline file. */
  baseline: BaselineComparison[];
  gates: GateResult[];
  job_ids: string[];
}

/** What `whetstone optimize --json` prints. */
export interface OptimizeResult {
  /** The winner on val, or the baseline if nothing beat that. */
  best: {
    run_config_id: string | null;
    system: string | null;
    template: string | null;
    prompts: Record<string, string>;
    /** For the goal `cheaper_model`. */
    model: string | null;
    /** For the goal `rubric`. */
    rubric: string | null;
    val_score: number | null;
  };
  /** The one look at test. Null if there was no winner, or the run is incomplete. */
  comparison: (Difference & { gain_confirmed: boolean; as_good: boolean | null }) | null;
  /** Whether test confirmed the gain or the margin, and every guard held. */
  confirmed: boolean;
  summary: string;
  calls: { search: number; test: number };
  /** Anything but `succeeded` is incomplete, and the same call again goes on. */
  status: "pending" | "running" | "paused" | "succeeded" | "failed" | "cancelled";
  /** Why it is incomplete, or why the winner was not written, a line each. */
  problems: string[];
  job_id: string;
}
