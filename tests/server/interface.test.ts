import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { interfaceOf, RELEASED_INTERFACE } from "../formats/interface.ts";
import { startApp } from "../support/app.ts";

test("every released route, field, value and flag is still there, and no route needs more than it did", async () => {
  const current = await interfaceOf(await startApp());
  const breaks = [];
  for (const line of readFileSync(RELEASED_INTERFACE, "utf8").trim().split(/\r?\n/)) {
    const [subject, words] = line.split(/:(?: |$)/);
    const [released, now] = [words.split(" ").filter(Boolean), current.get(subject)];
    const [some, all] = subject.endsWith(" needs") ? [now, released] : [released, now];
    breaks.push(...(now ? some.filter((word) => !all.includes(word)).map((word) => `${subject} ${word}`) : [subject]));
  }
  expect(breaks).toEqual([]);
});
