import type { Operations } from "../operations/define.ts";
import type { Assistant } from "./index.ts";

export const assistantOperations = (_: Assistant): Operations => ({});
