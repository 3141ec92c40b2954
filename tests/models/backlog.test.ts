import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { expect, test } from "vitest";
import { joinTextEvents } from "../../src/models/wire/backlog.ts";

const eventOf = (delta) => `data: ${JSON.stringify({ id: "c", choices: [{ delta, finish_reason: null }] })}\n\n`;

function deltasIn(reads: Buffer[]) {
  const deltas = [];
  createParser({ onEvent: ({ data }) => deltas.push(JSON.parse(data).choices[0].delta) }).feed(
    Buffer.concat(reads).toString(),
  );
  return deltas;
}

/** Text as it is, and any other delta as a mark in its place. */
const meaningOf = (deltas) =>
  deltas.map((delta) => (Object.keys(delta).join() === "content" ? delta.content : JSON.stringify(delta))).join("");

test("text events that arrive together become one, and others stay apart", () => {
  const call = { content: "", tool_calls: [{ index: 0, function: { arguments: "1" } }] };
  const read = Buffer.from([{ content: "Gr" }, { content: 'ü"ß' }, call, call, { content: "!" }].map(eventOf).join(""));
  expect(deltasIn([joinTextEvents(read)])).toEqual([{ content: 'Grü"ß' }, call, call, { content: "!" }]);
});

test("a stream means the same after joining, wherever its reads end", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\\", '"}', "\n\n", eventOf({ content: "x" })));
  const delta = fc.record({ content: text, reasoning: text }, { requiredKeys: [] });
  const deltas = fc.array(fc.oneof(fc.record({ content: text }), delta), { size: "medium" });
  fc.assert(
    fc.property(deltas, fc.array(fc.nat()), (sent, cuts) => {
      const bytes = Buffer.from(sent.map(eventOf).join(""));
      const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
      const reads = ends.map((end, index) => joinTextEvents(bytes.subarray(ends[index - 1] ?? 0, end)));
      expect(meaningOf(deltasIn(reads))).toBe(meaningOf(sent));
    }),
    { seed: 1 },
  );
});
