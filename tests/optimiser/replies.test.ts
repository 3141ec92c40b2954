import { expect, test } from "vitest";
import { fenced, parseReply } from "../../src/optimiser/search/parse-reply.ts";

test.each([
  ["the whole reply without a fence", "  Be brief.\n", "Be brief."],
  ["the last of several blocks", "Old:\n```\nA\n```\nNew:\n```text\nB\n```\nDone.", "B"],
  [
    "a block that holds a block with a language",
    '```\nAnswer so:\n```json\n{"a": 1}\n```\nThanks.\n```',
    'Answer so:\n```json\n{"a": 1}\n```\nThanks.',
  ],
  ["a longer fence around a bare one", fenced("Use:\n```\nx\n```"), "Use:\n```\nx\n```"],
  ["a block on one line", "Here: ```Be brief.```", "Be brief."],
  ["a block that closes on its last line", "```\nBe brief.```", "Be brief."],
  ["a block that opens after other words", "New text: ```\nBe brief.\n```", "Be brief."],
  ["tildes and Windows line breaks", "~~~\r\nA\r\nB\r\n~~~\r\n", "A\nB"],
])("the new text is %s", (_, reply, text) => {
  expect(parseReply(reply)).toMatchObject({ text });
});

test("a block that never closes is no text", () => {
  expect(parseReply("```\nA\n```\n```\nB")).toEqual({ unclosed: true });
});
