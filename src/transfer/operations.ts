import type { Operations } from "../operations/define.ts";
import type { Transfer } from "./index.ts";

export const transferOperations = (_: Transfer): Operations => ({});
