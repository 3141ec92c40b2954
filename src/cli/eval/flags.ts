import type { ExpectedAs } from "../../core/transfer/imports.ts";
import type { BudgetFlags, DataFlags, ReadFlags } from "../flags.ts";
import type { TargetFlags } from "../target-flags.ts";
import type { AgentFlags } from "./agent-flags.ts";
import type { JudgeFlags } from "./judge-flags.ts";

export type PromptFlag = { text: string } | { path: string };

/** Each list holds texts and files together, since their order decides the baseline. */
export type PromptFlags = Record<"system" | "prompt", PromptFlag[]>;

export interface EvalFlags extends DataFlags, BudgetFlags, ReadFlags, TargetFlags, JudgeFlags, AgentFlags {
  model?: string[];
  baseUrl?: string;
  schema?: string;
  temperature?: number;
  input?: string[];
  expected?: string;
  expectedAs?: ExpectedAs;
  groupColumn?: string;
  /** One is the items' logged output. Several are kept as metadata, and each is a run config's. */
  output?: string[];
  winnerColumn?: string;
  /** The column with ratings of `output`. Only `optimize` has this flag. */
  rating?: string;
  concurrency?: number;
  repeats?: number;
  byLabel?: boolean;
  sample?: number;
  fresh?: boolean;
  review?: number;
  minScore?: number;
  failOn?: "worse";
  dryRun?: boolean;
  json?: boolean;
}
