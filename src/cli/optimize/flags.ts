import type { ReasoningEffort } from "../../core/models/parameters.ts";
import type { Goal, Guard } from "../../core/optimiser/request.ts";
import type { EvalFlags } from "../eval/flags.ts";

export interface OptimizeFlags extends EvalFlags {
  goal?: Goal;
  part?: string[];
  maxCalls?: number;
  searchSeed?: number;
  maxExamples?: number;
  margin?: number;
  rubricFile?: string;
  reflectionModel?: string;
  reflectionBaseUrl?: string;
  reflectionMaxTokens?: number;
  reflectionTemperature?: number;
  reflectionReasoningEffort?: ReasoningEffort;
  rule?: string[];
  keep?: string[];
  maxWords?: number;
  guard?: Guard[];
  write?: boolean;
  fromLibrary?: boolean;
}
