import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import type { Desk } from "./help-desk.ts";

const Request = z.object({ model: z.string(), messages: z.array(z.object({ role: z.string(), content: z.string() })) });

/** An OpenAI-compatible server on loopback. It answers as the desk that `current` gives at the time. */
export async function serveDesk(current: () => Desk): Promise<{ url: string; close(): void }> {
  const server = createServer(async (request, response) => {
    const send = (value: object) => response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    if (request.method === "GET") return send({ data: [{ id: "task" }, { id: "reflector" }] });
    const { model, messages } = Request.parse(await json(request));
    const textOf = (role: string): string => messages.find((message) => message.role === role)?.content ?? "";
    const content = current().reply(model, textOf("system"), textOf("user"));
    const usage = {
      prompt_tokens: Math.ceil(JSON.stringify(messages).length / 4),
      completion_tokens: Math.ceil(content.length / 4),
    };
    return send({
      id: "r",
      model,
      choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
      usage,
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return {
    url: `http://127.0.0.1:${port}/v1`,
    close() {
      server.close().closeAllConnections();
    },
  };
}
