import { z } from "zod";
import { requireOwnConversation } from "../../assistant/operations/access.ts";
import { GridFilters } from "../../core/evals/grid-filters.ts";
import { MOST_COLUMNS } from "../../core/evals/results.ts";
import { Id } from "../../core/ids.ts";
import { byJobs, queryFields, sampling } from "../../evals/results/view.ts";
import { defineStream, type Operations } from "../../operations/define.ts";
import { ItemConditions } from "../../workspace/operations/item-filter.ts";
import type { Transfer } from "../index.ts";

const ItemExport = z.object({
  task_id: Id.describe("The task."),
  format: z.enum(["csv", "jsonl", "xlsx"]).default("csv").describe("The file's format."),
  ...ItemConditions.shape,
});

export const exportOperations = (transfer: Transfer): Operations => ({
  export_items: defineStream({
    route: "GET /api/exports/items",
    summary: "Download a task's items with their ratings. Importing the file gives the same items.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: ItemExport,
    run: async (input, { db }) => (await import("./items.ts")).exportItems(transfer.workspace, db, input),
  }),

  export_selected_items: defineStream({
    route: "POST /api/exports/items",
    summary: "Download some of a task's items, where their ids would make an address too long.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: ItemExport.extend({ ids: z.array(Id).min(1).max(1000).optional().describe("Only these items.") }),
    run: async (input, { db }) => (await import("./items.ts")).exportItems(transfer.workspace, db, input),
  }),

  export_results: defineStream({
    route: "GET /api/exports/results",
    summary: "Download an eval's results, with a row or a JUnit test case for each output.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: z.object({
      ...byJobs,
      ...queryFields,
      ...sampling,
      ...GridFilters.shape,
      run_config_ids: z.array(Id).max(MOST_COLUMNS).optional().describe("By default all that have been run."),
      format: z.enum(["csv", "jsonl", "xlsx", "junit"]).default("csv").describe("The file's format."),
    }),
    run: async (input, context) => (await import("./results.ts")).exportResults(transfer.evals, input, context),
  }),

  export_conversation: defineStream({
    route: "GET /api/exports/conversations/{id}",
    summary: "Download a conversation as Markdown, with its tool calls and its sub-agents.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: z.object({ id: Id.describe("The conversation.") }),
    authorize: requireOwnConversation,
    run: async ({ id }, { db }) => (await import("./conversation.ts")).exportConversation(transfer.assistant, db, id),
  }),

  export_run_config: defineStream({
    route: "GET /api/exports/run_configs/{id}",
    summary: "Download a run config as JSON that an application can use: model, parameters, messages and schemas.",
    role: "member",
    agent: "deny",
    effect: "download",
    input: z.object({ id: Id.describe("The run config.") }),
    run: async ({ id }, { db }) => (await import("./run-config.ts")).exportRunConfig(transfer.workspace, db, id),
  }),
});
