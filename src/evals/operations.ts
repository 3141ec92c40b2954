import type { Operations } from "../operations/define.ts";
import type { Evals } from "./index.ts";

export const evalOperations = (_: Evals): Operations => ({});
