import type { Operations } from "../operations/define.ts";
import type { Traces } from "./index.ts";
import { traceChangeOperations } from "./operations/change.ts";
import { traceReadOperations } from "./operations/read.ts";
import { traceSettingsOperations } from "./operations/settings.ts";

export const traceOperations = (traces: Traces): Operations => ({
  ...traceReadOperations(traces),
  ...traceChangeOperations(traces),
  ...traceSettingsOperations(traces),
});
