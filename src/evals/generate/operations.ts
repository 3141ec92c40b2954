import type { Operations } from "../../operations/define.ts";
import type { Generator } from "./index.ts";

export const generatorOperations = (_: Generator): Operations => ({});
