import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { Split } from "../../core/schemas.ts";
import { Tags } from "../../core/workspace/items.ts";
import { defineStream, type Operations } from "../../operations/define.ts";
import type { Transfer } from "../index.ts";

export const exportOperations = (transfer: Transfer): Operations => ({
  export_items: defineStream({
    route: "GET /api/exports/items",
    summary: "Download a task's items with their ratings. Importing the file gives the same items.",
    agent: "deny",
    effect: "download",
    input: z.object({
      task_id: Id.describe("The task."),
      format: z.enum(["csv", "jsonl"]).default("csv").describe("The file's format."),
      split: Split.optional().describe("Only this split."),
      tags: Tags.optional().describe("Only items that have any of these tags."),
      search: z.string().max(1000).optional().describe("Only items that hold this text."),
      rated: z.boolean().optional().describe("Only items that have a rating, or only those that have none."),
      has_output: z
        .boolean()
        .optional()
        .describe("Only items that have a logged output, or only those that have none."),
    }),
    run: async (input, { db }) => (await import("./items.ts")).exportItems(transfer.workspace, db, input),
  }),

  export_run_config: defineStream({
    route: "GET /api/exports/run-configs/{id}",
    summary: "Download a run config as JSON that an application can use: model, parameters, messages and schemas.",
    agent: "deny",
    effect: "download",
    input: z.object({ id: Id.describe("The run config.") }),
    run: async ({ id }, { db }) => (await import("./run-config.ts")).exportRunConfig(transfer.workspace, db, id),
  }),
});
