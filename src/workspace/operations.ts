import type { Operations } from "../operations/define.ts";
import type { Workspace } from "./index.ts";

export const workspaceOperations = (_: Workspace): Operations => ({});
