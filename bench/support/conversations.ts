import { setTimeout as delay } from "node:timers/promises";
import type { Client, Schemas } from "../../src/core/client.ts";
import { lookInto } from "./assistant-script.ts";
import type { Bench } from "./bench.ts";
import { importTickets } from "./jobs.ts";
import { type ModelServer, startModel } from "./model.ts";
import { type Server, serve } from "./whetstone.ts";

const POLL_MS = 50;

export const assistantFlags = (model: ModelServer, name = "assistant"): string[] => [
  ...["--model", `custom/${name}`],
  ...["--base-url", model.url],
];

export const newConversation = async (server: Client): Promise<string> =>
  (await server.call("create_conversation", {})).id;

export async function untilIdle(server: Client, id: string): Promise<Schemas["Conversation"]> {
  for (;;) {
    const conversation = await server.call("get_conversation", { id });
    const { state, can_retry, live_subagents, queued_messages } = conversation;
    if (can_retry || state.startsWith("awaiting")) throw new Error(`A conversation stopped short: it is ${state}.`);
    if (state === "idle" && live_subagents + queued_messages === 0) return conversation;
    await delay(POLL_MS);
  }
}

export interface Workbench {
  server: Server;
  model: ModelServer;
  /** A message, nine rounds that each read two items, and an answer. Returns how many events the log then has. */
  takeTurn(id: string): Promise<number>;
  conversationOf(events: number): Promise<string>;
}

export async function startWorkbench(bench: Bench): Promise<Workbench> {
  const model = await startModel(bench);
  const server = await serve(bench, { flags: assistantFlags(model) });
  const content = lookInto(await importTickets(bench, server, 1000));

  async function takeTurn(id: string): Promise<number> {
    await server.call("send_message", { id, content });
    return (await untilIdle(server, id)).seq;
  }

  async function conversationOf(events: number): Promise<string> {
    const id = await newConversation(server);
    while ((await takeTurn(id)) < events);
    return id;
  }
  return { server, model, takeTurn, conversationOf };
}
