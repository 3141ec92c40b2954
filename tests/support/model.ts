import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Reply {
  text?: string;
  reasoning?: string;
  /** `arguments` as a string is sent as it is, valid or not. */
  calls?: Array<{ name: string; arguments?: unknown; id?: string }>;
  /** The finish reason; null sends none. */
  finish?: string | null;
  /** In the wire's own terms; null sends none. By default a quarter of the characters. */
  usage?: object | null;
  logprobs?: object;
}

/** Answers a request with a text or a reply. Returning nothing leaves the request to the script, or to `nextRequest`. */
export type Script = (request: ModelRequest) => string | Reply | undefined | Promise<string | Reply | undefined>;
export type ModelRequest = ReturnType<typeof describeRequest>;

/** An OpenAI-compatible Chat Completions server on loopback, until the test ends. */
export async function startModel(script?: Script, { window = 200_000, models = ["assistant", "task", "judge"] } = {}) {
  const requests: ModelRequest[] = [];
  const unanswered: ModelRequest[] = [];
  const waiters: Array<(request: ModelRequest) => void> = [];
  let inFlight = 0;

  const server = createServer(async (incoming, response) => {
    if (incoming.method === "GET") {
      response.setHeader("content-type", "application/json");
      return response.end(JSON.stringify({ data: models.map((id) => ({ id, max_model_len: window })) }));
    }
    model.mostInFlight = Math.max(model.mostInFlight, ++inFlight);
    response.on("close", () => inFlight--);
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const request = describeRequest(requests.length + 1, incoming.headers, body, response);
    requests.push(request);
    const reply = await model.script?.(request);
    if (reply !== undefined) request.reply(reply);
    else if (!response.writableEnded) waiters.length > 0 ? waiters.shift()(request) : unanswered.push(request);
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, "127.0.0.1"), "listening");

  const model = {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    script,
    /** Every request so far. */
    requests,
    mostInFlight: 0,
    /** The oldest request that the script left unanswered and no earlier call has taken. */
    nextRequest: () =>
      new Promise<ModelRequest>((resolve) =>
        unanswered.length > 0 ? resolve(unanswered.shift()) : waiters.push(resolve),
      ),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
  onTestFinished(model.close);
  return model;
}

const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

function describeRequest(number: number, headers, body, response: ServerResponse) {
  const textsOf = (role: string): string[] => body.messages.filter((message) => message.role === role).map(textOf);
  const envelope = (choice: object, usage?: object) => ({
    id: `r${number}`,
    model: body.model,
    choices: [{ index: 0, ...choice }],
    usage,
  });
  const sendChunk = (chunk: object) => {
    if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`data: ${JSON.stringify(chunk)}\n\n`);
  };
  const sendJson = (status: number, value: unknown, extraHeaders = {}) =>
    void response.writeHead(status, { "content-type": "application/json", ...extraHeaders }).end(JSON.stringify(value));

  return {
    number,
    headers,
    body,
    model: body.model as string,
    conversationId: headers["x-whetstone-conversation-id"] as string | undefined,
    system: textsOf("system").join("\n"),
    userTexts: textsOf("user"),
    toolResults: textsOf("tool"),
    lastText: textOf(body.messages.at(-1)) as string,
    /** Resolves when the connection ends: true if the client left before the answer was complete. */
    abandoned: new Promise<boolean>((resolve) => response.on("close", () => resolve(!response.writableEnded))),

    /** Streams some text, and leaves the answer open. */
    stream: (text: string) => sendChunk(envelope({ delta: { content: text } })),
    streamReasoning: (text: string) => sendChunk(envelope({ delta: { reasoning_content: text } })),
    sendChunk,

    reply(answer: string | Reply) {
      const reply = typeof answer === "string" ? { text: answer } : answer;
      const calls = reply.calls?.map((call, index) => ({
        index,
        id: call.id ?? `call_${number}_${index}`,
        type: "function",
        function: {
          name: call.name,
          arguments: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? {}),
        },
      }));
      const message = {
        role: "assistant",
        content: reply.text ?? null,
        reasoning_content: reply.reasoning,
        tool_calls: calls,
      };
      const { finish = calls?.length ? "tool_calls" : "stop", logprobs } = reply;
      const {
        usage = {
          prompt_tokens: tokensIn([body.messages, body.tools]),
          completion_tokens: tokensIn([reply.text, reply.calls]),
        },
      } = reply;
      if (!body.stream) return sendJson(200, envelope({ message, finish_reason: finish, logprobs }, usage));
      sendChunk(envelope({ delta: message, finish_reason: finish }, usage));
      response.end("data: [DONE]\n\n");
    },

    /** An HTTP error. `error` is the message, or the whole error object. */
    fail: (status: number, error: string | object = "The model server failed", extraHeaders = {}) =>
      sendJson(status, { error: typeof error === "string" ? { message: error } : error }, extraHeaders),
    /** Ends a stream cleanly, with no finish reason. */
    cut: () => void response.end(),
    /** Breaks the connection. */
    drop: () => void response.destroy(),
  };
}
