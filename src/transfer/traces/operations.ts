import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { TracesImported } from "../../core/traces/traces.ts";
import { ReadOptions } from "../../core/transfer/imports.ts";
import { defineOperation, defineStream, type Operations } from "../../operations/define.ts";
import type { Transfer } from "../index.ts";

export const traceFileOperations = (transfer: Transfer): Operations => ({
  import_traces: defineStream({
    route: "POST /api/traces/import",
    summary: "Store the traces of an OTLP, Langfuse or LangSmith export. The body is the file, which is not kept.",
    role: "member",
    agent: "deny",
    effect: "upload",
    status: 201,
    input: z.object({
      name: z.string().trim().min(1).max(255).describe("The file's name, with its extension."),
      project_id: Id.optional().describe("By default the first project."),
      ...ReadOptions.shape,
    }),
    output: TracesImported,
    run: async (input, { file, signal }) =>
      (await import("./import.ts")).importTraces(transfer.traces, input, file, signal),
  }),

  send_example_traces: defineOperation({
    route: "POST /api/example/traces",
    summary: "Run a simulated app, and store its traces in a project of their own. It calls no real model.",
    role: "member",
    agent: "deny",
    effect: "staged",
    input: z.object({}),
    output: z.object({ project_id: Id.describe("The project that has the traces.") }),
    run: async () => (await import("./example.ts")).sendExampleTraces(transfer),
  }),
});
