import { expect, test } from "vitest";
import { compilePattern } from "../../src/workspace/safe-pattern.ts";
import { compileSchema } from "../../src/workspace/safe-schema.ts";

test("a problem is named by its path, in either dialect", async () => {
  const properties = {
    tags: { type: "array", items: { enum: ["a", "b"] } },
    code: { pattern: "^\\d+$" },
    id: { pattern: "^x" },
  };
  for (const $schema of [undefined, "http://json-schema.org/draft-07/schema#"]) {
    const check = await compileSchema({ $schema, type: "object", properties, additionalProperties: false });
    expect(await check({ tags: ["a"], code: "12", id: "x" })).toBeNull();
    expect(await check({ tags: ["a", "c"] })).toBe('tags.1 must be one of ["a","b"]');
    expect(await check({ id: "12" })).toBe('id must match the pattern "^x"');
    expect(await check({ extra: 1 })).toContain('"extra"');
  }
});

test("what is not a usable schema is refused with the cause", async () => {
  await expect(compileSchema({ type: "text" })).rejects.toThrow("type must be one of");
  await expect(compileSchema({ $ref: "other.json" })).rejects.toThrow("can't resolve reference");
  await expect(compileSchema({ pattern: "(?=a)" })).rejects.toThrow("lookaround");
  await expect(compileSchema({ description: "x".repeat(60_000) })).rejects.toThrow("Shorten it");
});

test("a pattern that would backtrack for ever gives its answer", async () => {
  const text = `${"a".repeat(5000)}!`;
  expect(await (await compileSchema({ pattern: "^(a+)+$" }))(text)).toContain("must match");
  expect(await (await compilePattern("^(A+)+!$", { ignoreCase: true })).test(text)).toBe(true);
  await expect(compilePattern("(.{1000})".repeat(10))).rejects.toThrow("too large");
});

test("references that double at each level, or never end, run out of steps", async () => {
  const level = (index) => ({ allOf: Array(2).fill({ $ref: `#/$defs/${index + 1}` }) });
  const $defs = { ...Array.from({ length: 60 }, (_, index) => level(index)), 60: { type: "string" } };
  for (const schema of [{ $defs, $ref: "#/$defs/0" }, { $ref: "#" }]) {
    await expect((await compileSchema(schema))("x")).rejects.toThrow("takes too many steps");
  }
});

test("a recursive schema and a long list of unique objects are checked in full", async () => {
  const check = await compileSchema({
    type: "array",
    uniqueItems: true,
    items: { anyOf: [{ type: "object" }, { $ref: "#" }] },
  });
  const objects = Array.from({ length: 30_000 }, (_, a) => ({ a, b: 0 }));
  expect(await check([...objects, [[{}]]])).toBeNull();
  expect(await check([...objects, { b: 0, a: 5 }])).toBe("it must not have the same entry twice");
});

test("other work gets a turn between slow matches, however many are waiting", async () => {
  const pattern = await compilePattern("[ab]*a[ab]{1000}[ab]{1000}(c|d)");
  const order = [];
  setImmediate(() => order.push("other"));
  const match = () => pattern.lastMatch(`${"ab".repeat(2500)}xc`).then(() => order.push("match"));
  await Promise.all([match(), match(), match()]);
  expect(order.slice(0, -1)).toContain("other");
});
