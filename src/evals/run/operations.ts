import type { Operations } from "../../operations/define.ts";
import type { EvalRuns } from "./index.ts";

export const evalRunOperations = (_: EvalRuns): Operations => ({});
