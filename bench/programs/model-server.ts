// A Chat Completions server that does as little as it can. The model's name chooses how it answers.
import { createServer, type ServerResponse } from "node:http";
import { type ChatMessage, nextReply } from "../support/assistant-script.ts";
import { systemMs } from "../support/samples.ts";
import { answerTo } from "../support/tickets.ts";

const SLOW_MS = 200;
const TOKEN_INTERVAL_MS = 20;

interface ChatRequest {
  model: "instant" | "slow" | "assistant" | "talker";
  messages: ChatMessage[];
}

let calls = 0;
let hushed = false;
let lastReplyAt = 0;
const gaps: number[] = [];

/** What the benchmark may ask of this process. */
const QUESTIONS = {
  calls: () => calls,
  /** For each tool call since last asked, the milliseconds until the request with its result. */
  gaps: () => gaps.splice(0),
  /** Ends the talkers' replies. */
  hush() {
    hushed = true;
    return hushed;
  },
};
export type Questions = typeof QUESTIONS;

const usageOf = (prompt_tokens: number) => ({ prompt_tokens, completion_tokens: 2, total_tokens: prompt_tokens + 2 });

function sendJson(response: ServerResponse, body: object): void {
  const text = JSON.stringify(body);
  response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(text) }).end(text);
}

function classify({ model, messages }: ChatRequest, response: ServerResponse): void {
  const message = { role: "assistant", content: answerTo(messages.at(-1)?.content ?? "") };
  const choices = [{ index: 0, message, finish_reason: "stop" }];
  sendJson(response, { id: "chatcmpl-1", object: "chat.completion", created: 1, model, choices, usage: usageOf(80) });
}

function openStream({ model }: ChatRequest, response: ServerResponse, promptTokens: number) {
  const chunk = (choice: object, usage?: object): string =>
    `data: ${JSON.stringify({ id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model, choices: [{ index: 0, ...choice }], usage })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" });
  return {
    send: (delta: object) => response.write(chunk({ delta, finish_reason: null })),
    end: () => response.end(`${chunk({ delta: {}, finish_reason: "stop" }, usageOf(promptTokens))}data: [DONE]\n\n`),
  };
}
type Stream = ReturnType<typeof openStream>;

/** Each token is the time at which it was sent. Tokens that a late timer has missed are made up for. */
function talk(stream: Stream): void {
  let due = systemMs();
  const timer = setInterval(() => {
    for (; !hushed && due <= systemMs(); due += TOKEN_INTERVAL_MS) {
      stream.send({ content: `${Math.floor(systemMs())} ` });
    }
    if (!hushed) return;
    clearInterval(timer);
    stream.end();
  }, TOKEN_INTERVAL_MS);
}

function assist({ messages }: ChatRequest, stream: Stream, askedAt: number): void {
  if (messages.at(-1)?.role === "tool") gaps.push(askedAt - lastReplyAt);
  stream.send(nextReply(messages, calls));
  stream.end();
  lastReplyAt = performance.now();
}

function answer(body: Buffer, response: ServerResponse): void {
  const askedAt = performance.now();
  const chat: ChatRequest = JSON.parse(body.toString());
  const tokens = Math.ceil(body.length / 4);
  calls++;
  if (chat.model === "instant") classify(chat, response);
  else if (chat.model === "slow") setTimeout(classify, SLOW_MS, chat, response);
  else if (chat.model === "talker") talk(openStream(chat, response, tokens));
  else assist(chat, openStream(chat, response, tokens), askedAt);
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  if (request.method === "GET") return sendJson(response, { data: [] });
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => answer(Buffer.concat(chunks), response));
});

server.listen({ host: "127.0.0.1", port: 0, backlog: 1024 }, () => {
  const address = server.address();
  if (typeof address === "object") console.log(`http://127.0.0.1:${address?.port}/v1`);
});
process.on("message", (question: keyof Questions) => process.send?.(QUESTIONS[question]()));
