import { HELLO } from "./support.ts";

export const user = (text) => ({ role: "user", text });
export const call = (id, args = "{}") => ({ type: "tool_call", id, name: "look", arguments: args });
export const result = (call_id) => ({ role: "tool", call_id, name: "look", text: "Found" });
export const tools = [{ name: "look", description: "Looks.", parameters: { type: "object", properties: {} } }];
export const replaying = (reply) => ({
  tools,
  messages: [
    ...HELLO.messages,
    { role: "assistant", parts: JSON.parse(JSON.stringify(reply.parts)) },
    result(reply.toolCalls[0].id),
  ],
});
export const sent = (provider) => provider.requests.at(-1).body;

export const claude = (usage = {}, stop_reason = "end_turn") => ({
  json: {
    type: "message",
    content: [{ type: "text", text: "Hi" }],
    stop_reason,
    usage: { input_tokens: 10, output_tokens: 5, ...usage },
  },
});

export const responses = (output) => ({
  json: { id: "r", created_at: 1, model: "m", output, usage: { input_tokens: 10, output_tokens: 5 } },
});
export const outputText = (text, logprobs?) => ({
  type: "message",
  role: "assistant",
  id: "m1",
  content: [{ type: "output_text", text, annotations: [], logprobs }],
});

export const gemini = (parts = [{ text: "Hi" }]) => ({
  json: {
    candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 },
  },
});

/** A Chat Completions stream with one event for each piece of text. */
export const chunks = (pieces, finish_reason = "stop") => ({
  events: [
    ...pieces.map((content) => ({ choices: [{ delta: { content } }] })),
    { choices: [{ delta: {}, finish_reason }] },
  ],
});
