import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { TracesImported } from "../../core/traces/traces.ts";
import { ReadOptions } from "../../core/transfer/imports.ts";
import { defineStream, type Operations } from "../../operations/define.ts";
import type { Transfer } from "../index.ts";

export const traceFileOperations = ({ traces }: Transfer): Operations => ({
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
    run: async (input, { file, signal }) => (await import("./import.ts")).importTraces(traces, input, file, signal),
  }),
});
