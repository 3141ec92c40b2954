import { JUDGE_TYPES } from "../../core/judges/index.ts";
import type { BudgetFlags, DataFlags, ReadFlags } from "../flags.ts";
import type { TargetFlags } from "../target-flags.ts";

/** The judges that need no flag of their own, as `--schema` and `--rubric` are. No run config here has tools. */
export const JUDGES = JUDGE_TYPES.filter(
  (type) => !["json_schema", "tool_called", "llm", "g_eval", "imported", "panel"].includes(type),
);

export type PromptFlag = { text: string } | { path: string };

/** Each list holds texts and files together, since their order decides the baseline. */
export type PromptFlags = Record<"system" | "prompt", PromptFlag[]>;

export interface EvalFlags extends DataFlags, BudgetFlags, ReadFlags, TargetFlags {
  model?: string[];
  baseUrl?: string;
  schema?: string;
  temperature?: number;
  input?: string[];
  expected?: string;
  groupColumn?: string;
  output?: string;
  judge?: (typeof JUDGES)[number];
  extract?: string;
  ignoreCase?: boolean;
  tolerance?: number;
  judgeOption?: string[];
  rubric?: string;
  gEval?: boolean;
  judgeModel?: string;
  concurrency?: number;
  repeats?: number;
  sample?: number;
  fresh?: boolean;
  minScore?: number;
  failOn?: "worse";
  dryRun?: boolean;
  json?: boolean;
}
