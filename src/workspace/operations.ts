import type { Operations } from "../operations/define.ts";
import type { Workspace } from "./index.ts";
import { appOperations } from "./operations/apps.ts";
import { bulkOperations, type CheckAgentTags } from "./operations/bulk.ts";
import { itemCountOperations } from "./operations/item-count.ts";
import { itemOperations } from "./operations/items.ts";
import { labelOperations } from "./operations/labels.ts";
import { projectOperations } from "./operations/projects.ts";
import { promptOperations } from "./operations/prompts.ts";
import { ratingOperations } from "./operations/ratings.ts";
import { runConfigOperations } from "./operations/run-configs.ts";
import { skillOperations } from "./operations/skills.ts";
import { taskOperations } from "./operations/tasks.ts";
import { toolServerOperations } from "./operations/tool-servers.ts";
import { uploadOperations } from "./operations/uploads.ts";

export const workspaceOperations = (workspace: Workspace, checkAgentTags: CheckAgentTags): Operations => ({
  ...projectOperations(workspace),
  ...taskOperations(workspace),
  ...itemOperations(workspace),
  ...itemCountOperations(workspace),
  ...bulkOperations(workspace, checkAgentTags),
  ...ratingOperations(workspace),
  ...uploadOperations(workspace),
  ...promptOperations(workspace),
  ...runConfigOperations(workspace),
  ...appOperations(workspace),
  ...labelOperations(workspace),
  ...toolServerOperations(workspace),
  ...skillOperations(workspace),
});
