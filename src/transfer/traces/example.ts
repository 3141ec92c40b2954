// A simulated app that sorts the offline example's tickets, and records its work in the GenAI conventions.
import { hash } from "node:crypto";
import startingPrompt from "../../../examples/tickets/prompt.md?raw";
import type { JsonObject } from "../../core/json.ts";
import { PRACTICE_CLASSIFIER } from "../../core/models/practice.ts";
import { classify } from "../../practice/classifier/classify.ts";
import type { IncomingSpan } from "../../traces/span.ts";
import { exampleProject, exampleTickets } from "../example.ts";
import type { Transfer } from "../index.ts";

const PROJECT = {
  name: "Simulated app",
  description: "Traces of a simulated model that sorts model-written support tickets.",
};
const TICKETS = 60;
const SYSTEM = startingPrompt.trim();

const inParts = (role: string, content: string): JsonObject => ({ role, parts: [{ type: "text", content }] });

function traceOf(ticket: string, now: number): IncomingSpan[] {
  // The same ids each time, so that running it again adds nothing.
  const trace_id = hash("sha256", ticket).slice(0, 32);
  const began = performance.now();
  const elapsed = (): number => now + performance.now() - began;
  const span = (id: string, name: string, start: number, attributes: JsonObject): IncomingSpan => ({
    trace_id,
    id,
    parent_id: id === "root" ? null : "root",
    record: {
      name,
      start,
      end: elapsed(),
      error: null,
      attributes,
      resource: { "service.name": "simulated-app" },
      events: [],
    },
  });

  const queue = classify([
    { role: "system", text: SYSTEM },
    { role: "user", text: ticket },
  ]);
  const call = span("call", `chat ${PRACTICE_CLASSIFIER}`, now, {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": PRACTICE_CLASSIFIER,
    "gen_ai.input.messages": [inParts("system", SYSTEM), inParts("user", ticket)],
    "gen_ai.output.messages": [inParts("assistant", queue)],
  });
  const tool = span("tool", "execute_tool assign_ticket", elapsed(), {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "assign_ticket",
    "gen_ai.tool.call.arguments": { queue },
    "gen_ai.tool.call.result": { assigned: true },
  });
  return [call, tool, span("root", "sort_ticket", now, { "gen_ai.operation.name": "invoke_agent" })];
}

export async function sendExampleTraces(transfer: Transfer): Promise<{ project_id: string }> {
  const { store, traces, clock } = transfer;
  const project = await store.write((tx) => exampleProject(transfer, tx, PROJECT));
  const spans = exampleTickets()
    .slice(0, TICKETS)
    .flatMap(({ ticket }) => traceOf(ticket, clock.now()));
  await traces.ingest(project.id, spans);
  return { project_id: project.id };
}
