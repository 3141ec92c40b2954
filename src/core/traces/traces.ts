import { z } from "zod";
import { Id } from "../ids.ts";
import { JsonObject } from "../json.ts";
import { Timestamp } from "../schemas.ts";
import { ItemInput } from "../workspace/items.ts";
import { AppToolCall, Passage } from "../workspace/outputs.ts";
import { SplitCounts } from "../workspace/tasks.ts";

export const SpanKind = z.enum(["llm", "agent", "chain", "tool", "retriever", "embedding", "other"]);
export type SpanKind = z.infer<typeof SpanKind>;

export const AgentAccess = z.enum(["open", "held_back", "undecided"]);
export type AgentAccess = z.infer<typeof AgentAccess>;

const measured = {
  duration_ms: z.number().describe("How long it took."),
  input_tokens: z.number().int().nullable().describe("The tokens sent to models; null where none are reported."),
  output_tokens: z.number().int().nullable().describe("The tokens that models wrote."),
  cost_usd: z.number().nullable().describe("As reported, or else from the model's price; null where unknown."),
};

export const Trace = z
  .object({
    id: Id.describe("The trace id that its sender gave it."),
    project_id: Id.describe("Its project."),
    name: z.string().describe("The name of its outermost span."),
    service: z.string().nullable().describe("The service that sent that span."),
    session_id: z.string().nullable().describe("The conversation that it is part of."),
    input: ItemInput.nullable().describe("What the app was asked; null where no span records it."),
    output: z.string().nullable().describe("What the app answered."),
    error: z.string().nullable().describe("The error of the outermost span that failed; null if none did."),
    models: z.array(z.string()).describe("The models that it called."),
    span_count: z.number().int().describe("How many spans have arrived."),
    started_at: Timestamp,
    ...measured,
    agent_access: AgentAccess.describe(
      "Only a trace that is `held_back` from agents can become a test item. One is `undecided`, and hidden, until its root span and input arrive.",
    ),
  })
  .meta({ id: "Trace" });
export type Trace = z.infer<typeof Trace>;

export const SpanMessage = z
  .object({
    role: z.string().describe("Who speaks: system, user, assistant or tool."),
    content: z.string().describe("What they say. An image or a file is named in brackets."),
    tool_calls: z.array(AppToolCall).describe("The tools that the model asks for."),
  })
  .meta({ id: "SpanMessage" });
export type SpanMessage = z.infer<typeof SpanMessage>;

const span = {
  id: Id.describe("The span's id."),
  parent_id: Id.nullable().describe("The span that it is part of, which may not have arrived."),
  name: z.string().describe("Its name."),
  kind: SpanKind.describe("What it did."),
  model: z.string().nullable().describe("The model that it called."),
  error: z.string().nullable().describe("Why it failed; null if it didn't."),
  offset_ms: z.number().describe("When it started, after the start of the trace."),
  ...measured,
};

export const SpanOutline = z
  .object({
    ...span,
    input: z.string().describe("The start of its input or last message."),
    output: z.string().describe("The start of its output."),
  })
  .meta({ id: "SpanOutline" });
export type SpanOutline = z.infer<typeof SpanOutline>;

export const Span = z
  .object({
    ...span,
    input: z.unknown().describe("Its input, such as a tool's arguments; null where it has none or has messages."),
    output: z.unknown().describe("Its output; null where it has none, or has messages or passages."),
    input_messages: z.array(SpanMessage).describe("What a model was sent."),
    output_messages: z.array(SpanMessage).describe("What it answered."),
    passages: z.array(Passage).describe("What was retrieved."),
    attributes: JsonObject.describe("Every attribute as it was sent, after masking."),
    resource: JsonObject.describe("The attributes of the process that sent it."),
    events: z
      .array(z.object({ name: z.string().describe("Its name."), attributes: JsonObject.describe("Its attributes.") }))
      .describe("Its events, such as exceptions."),
  })
  .meta({ id: "Span" });
export type Span = z.infer<typeof Span>;

const text = z.string().min(1).max(1000).optional();

export const TraceFilter = z.strictObject({
  search: text.describe("Text in the input, output, error, name, session or id, in any case."),
  in_spans: z.boolean().optional().describe("Also search every span's messages, passages and attributes. Slower."),
  name: text.describe("Only traces with this name."),
  service: text.describe("Only those from this service."),
  model: text.describe("Only those that called this model."),
  session_id: text.describe("Only those of this session."),
  failed: z.boolean().optional().describe("Only those with, or without, a span that failed."),
  since: Timestamp.optional().describe("Only those that started at or after this time, in milliseconds since 1970."),
  until: Timestamp.optional().describe("Only those that started before this time."),
  min_duration_ms: z.number().min(0).optional().describe("Only those that took at least this long."),
  agent_access: AgentAccess.optional().describe("Only those that are open to agents, or held back."),
});
export type TraceFilter = z.infer<typeof TraceFilter>;

export const LeftOut = z
  .object({ message: z.string().describe("Why."), count: z.number().int().describe("How many.") })
  .meta({ id: "TracesLeftOut" });
export type LeftOut = z.infer<typeof LeftOut>;

export const TracesAdded = z
  .object({
    task_id: Id.describe("The task that got the items."),
    counts: SplitCounts.describe("The new items."),
    already_present: z.number().int().describe("How many of the traces were items of the task already."),
    skipped: z.array(LeftOut).describe("The traces that made no item."),
  })
  .meta({ id: "TracesAdded" });
export type TracesAdded = z.infer<typeof TracesAdded>;

export const TracesImported = z
  .object({
    project_id: Id.describe("The project that got the traces."),
    traces: z.number().int().describe("How many traces the file has."),
    spans: z.number().int().describe("How many spans were new."),
    already_present: z.number().int().describe("How many spans were stored already."),
    skipped: z.array(LeftOut).describe("The spans that could not be stored."),
    warning: z.string().nullable().describe("Set where the file took the project past its retention limit."),
  })
  .meta({ id: "TracesImported" });
export type TracesImported = z.infer<typeof TracesImported>;
