// A Chat Completions server that does as little as it can. The model's name chooses how it answers.
import { createServer, type ServerResponse } from "node:http";
import { answerTo } from "../support/tickets.ts";

const SLOW_MS = 200;

interface ChatRequest {
  model: string;
  messages: Array<{ content: string }>;
}

let calls = 0;

function sendJson(response: ServerResponse, body: object): void {
  const text = JSON.stringify(body);
  response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(text) }).end(text);
}

function complete({ model, messages }: ChatRequest, response: ServerResponse): void {
  const message = { role: "assistant", content: answerTo(messages.at(-1)?.content ?? "") };
  sendJson(response, {
    id: `chatcmpl-${calls}`,
    object: "chat.completion",
    created: 1,
    model,
    choices: [{ index: 0, message, finish_reason: "stop" }],
    usage: { prompt_tokens: 80, completion_tokens: 2, total_tokens: 82 },
  });
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  if (request.method === "GET") return sendJson(response, { data: [] });
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    calls++;
    const chat: ChatRequest = JSON.parse(Buffer.concat(chunks).toString());
    if (chat.model === "slow") setTimeout(complete, SLOW_MS, chat, response);
    else complete(chat, response);
  });
});

server.listen({ host: "127.0.0.1", port: 0, backlog: 1024 }, () => {
  const address = server.address();
  if (typeof address === "object") console.log(`http://127.0.0.1:${address?.port}/v1`);
});
process.on("message", () => process.send?.(calls));
