import { z } from "zod";
import { invalid } from "../core/errors.ts";
import { Id } from "../core/ids.ts";
import { Name, Split } from "../core/schemas.ts";
import { ImportPreview, ImportResult, MappingChoice, ReadOptions } from "../core/transfer/imports.ts";
import { KilnImport } from "../core/transfer/kiln.ts";
import { Tags } from "../core/workspace/items.ts";
import { Task } from "../core/workspace/tasks.ts";
import { defineOperation, type Operations, type StagedContext } from "../operations/define.ts";
import { exportOperations } from "./export/operations.ts";
import type { ImportRequest } from "./import/plan.ts";
import type { Transfer } from "./index.ts";
import { traceFileOperations } from "./traces/operations.ts";

type ImportTarget = { new_task?: { name: string; project_id?: string }; tags?: string[] };

const fromFile = {
  upload_id: Id.describe("The uploaded file."),
  mapping: MappingChoice.optional().describe("What columns become. A field left out is proposed; null means none."),
  ...ReadOptions.shape,
  split: Split.optional().describe("Puts every row in this split. People only."),
};

export async function importFile(
  transfer: Transfer,
  request: ImportRequest & ImportTarget,
  context: StagedContext<ImportResult>,
): Promise<ImportResult> {
  const { importTracesAsItems } = await import("./traces/as-items.ts");
  const fromTraces = await importTracesAsItems(transfer, request, cancellable(context));
  if (fromTraces) return fromTraces;
  const [{ withPlan }, { importItems }] = await Promise.all([import("./import/plan.ts"), import("./import/import.ts")]);
  return withPlan(transfer, request, context, (plan) =>
    importItems(transfer.workspace, plan, request, cancellable(context)),
  );
}

/** Reading the file stops once the caller has gone. This also undoes an import whose last row was read by then. */
const cancellable = <Output>(context: StagedContext<Output>): StagedContext<Output> => ({
  ...context,
  commit: (work) =>
    context.commit(async (tx) => {
      const output = await work(tx);
      context.signal.throwIfAborted();
      return output;
    }),
});

export const transferOperations = (transfer: Transfer): Operations => ({
  ...exportOperations(transfer),
  ...traceFileOperations(transfer),

  preview_import: defineOperation({
    route: "POST /api/imports/preview",
    summary: "Show an uploaded file's columns, first rows and proposed mapping, and what an import would skip.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({
      ...fromFile,
      task_id: Id.optional().describe("The task whose proportions split the rows."),
      rows: z.number().int().min(0).max(50).default(5).describe("How many rows to show."),
      scan: z
        .enum(["whole", "start"])
        .default("whole")
        .describe("`start` is quick, and neither counts nor checks the rest."),
    }),
    output: ImportPreview,
    async run(input, context) {
      const ofTraces = await (await import("./traces/as-items.ts")).previewTraces(transfer, input, context);
      if (ofTraces) return ofTraces;
      const [{ withPlan }, { preview }] = await Promise.all([
        import("./import/plan.ts"),
        import("./import/preview.ts"),
      ]);
      return withPlan(transfer, input, context, (plan) => preview(plan, input));
    },
  }),

  import_items: defineOperation({
    route: "POST /api/imports",
    summary: "Add an uploaded file's rows to a task as items, all or nothing. Rows that it has are not added again.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: z.object({
      task_id: Id.optional().describe("The task that gets the items."),
      new_task: z
        .strictObject({
          name: Name.describe("Its name."),
          project_id: Id.optional().describe("By default the conversation's project, or the first."),
        })
        .optional()
        .describe("In place of task_id: a task to make, if the import succeeds."),
      ...fromFile,
      tags: Tags.optional().describe("Tags for every item."),
    }),
    output: ImportResult,
    async run(input, context) {
      if (!input.task_id === !input.new_task) throw invalid("Give either task_id or new_task.");
      return importFile(transfer, input, context);
    },
  }),

  set_up_example: defineOperation({
    route: "POST /api/example",
    summary: "Add the offline example as a project of its own, unless it is there.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: z.object({}),
    output: Task,
    run: async (_, context) => (await import("./example.ts")).setUpExample(transfer, context),
  }),

  import_kiln_project: defineOperation({
    route: "POST /api/imports/kiln",
    summary: "Import a Kiln project from the server's disk, with its items, ratings, run configs, evals and scores.",
    role: "owner",
    agent: "deny",
    effect: "staged",
    status: 201,
    input: z.object({ path: z.string().max(4096).describe("The full path of the folder that has project.kiln.") }),
    output: KilnImport,
    run: async ({ path }, context) =>
      (await import("./kiln/import.ts")).importKilnProject(transfer, path, cancellable(context)),
  }),
});
