import type { Operations } from "../operations/define.ts";
import type { Models } from "./index.ts";

export const modelOperations = (_: Models): Operations => ({});
