import type { BudgetFlags, DataFlags } from "../flags.ts";

export interface RunFlags extends DataFlags, BudgetFlags {
  baseline?: string;
  saveBaseline?: string;
  junit?: string;
  summary?: string;
  watch?: boolean;
  concurrency?: number;
  fresh?: boolean;
  dryRun?: boolean;
  json?: boolean;
  fromLibrary?: boolean;
}

export interface PullFlags extends DataFlags {
  runConfig?: string;
  label?: string;
  target?: string;
  dryRun?: boolean;
  force?: boolean;
}

export interface InitFlags {
  language?: "typescript" | "python";
  github?: boolean;
}
