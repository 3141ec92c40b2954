import type { Operations } from "../operations/define.ts";
import type { Jobs } from "./index.ts";

export const jobOperations = (_: Jobs): Operations => ({});
