import { expect, test } from "vitest";
import { chunks, user } from "./protocols.ts";
import { completion, startWith } from "./support.ts";

async function startSaying() {
  const { ask, provider } = await startWith("custom", undefined);
  /** The reply, and what was streamed of each kind. An event of its own keeps each character from being joined. */
  return async (content, { model = "custom/task", finish = "stop", streamed = false, request = {} } = {}) => {
    const events = chunks([...content], finish).events.map((event, id) => ({ id: String(id), ...event }));
    const choices = [{ message: { content }, finish_reason: finish }];
    provider.answer = () => (streamed ? { events } : completion({}, { choices }));
    const shown = { text: "", reasoning: "" };
    const onDelta = ({ type, text }) => {
      shown[type] += text;
    };
    const { text, parts } = await ask(model, request, streamed ? { onDelta } : {});
    return { text, reasoning: parts.find(({ type }) => type === "reasoning")?.text ?? "", shown };
  };
}

test("a leading think block is reasoning, whole or streamed a character at a time", async () => {
  const say = await startSaying();
  for (const [content, reasoning, text] of [
    ["<think>Is 1 < 2?</think>\n\nYes", "Is 1 < 2?", "Yes"],
    ["\n<think></think>Yes </think>", "", "Yes </think>"],
    ['<think>{"correct":"pass"} </thi', '{"correct":"pass"} </thi', ""],
    ["Write <think>this</think> first", "", "Write <think>this</think> first"],
    ["<thinking>no</thinking>", "", "<thinking>no</thinking>"],
    ["It ends with </think>, a tag", "", "It ends with </think>, a tag"],
    [" <th", "", " <th"],
  ]) {
    expect(await say(content)).toMatchObject({ reasoning, text });
    expect(await say(content, { streamed: true })).toEqual({ reasoning, text, shown: { reasoning, text } });
  }
});

test("a block that the template opened is told by its closing tag, and then expected", async () => {
  const say = await startSaying();
  const content = "Let me see.\n</think>\n\nYes";
  const split = { reasoning: "Let me see.", text: "Yes" };
  expect(await say(content, { request: { messages: [user(`Repeat: ${content}`)] } })).toMatchObject({ text: content });
  expect(await say("Hm</think>Yes", { model: "custom/QwQ-32B" })).toMatchObject({ reasoning: "Hm", text: "Yes" });
  expect(await say(content)).toMatchObject(split);
  expect(await say(content, { streamed: true })).toMatchObject({ ...split, shown: { text: "Yes" } });
  expect(await say("Let me", { finish: "length" })).toMatchObject({ reasoning: "Let me", text: "" });
  expect(await say("Yes")).toMatchObject({ text: "Yes" });
});

test("the log-probabilities of the reasoning are left out", async () => {
  const content = ["<think>", "2", "</", "think>", "4"].map((token) => ({ token, logprob: -1, top_logprobs: [] }));
  const choices = [{ message: { content: "<think>2</think>4" }, finish_reason: "stop", logprobs: { content } }];
  const { ask } = await startWith("custom", () => completion({}, { choices }));
  expect((await ask("custom/judge", { topLogprobs: 5 })).logprobs).toEqual(content.slice(-1));
});
