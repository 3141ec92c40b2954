import { expect, test } from "vitest";
import { z } from "zod";
import { fieldLabel } from "../../src/core/field-labels.ts";
import { formatCost } from "../../src/core/format.ts";
import { describeProblems, fieldProblems } from "../../src/core/validation.ts";
import { compileSchema } from "../../src/workspace/safe-schema.ts";
import { startApp } from "../support/app.ts";

const Shape = z.discriminatedUnion("type", [z.object({ type: z.literal("a") }), z.object({ type: z.literal("b") })]);

test.each([
  [z.string(), undefined, "x is required."],
  [z.enum(["a"]), undefined, "x is required."],
  [z.string(), 1, "x must be text."],
  [z.number().int(), 1.5, "x must be a whole number."],
  [z.number().positive(), 0, "x must be more than 0."],
  [z.number().min(0.0001), 0, "x must be at least 0.0001."],
  [z.number().max(1e6), 1e7, "x must be at most 1,000,000."],
  [z.number().lt(1), 1, "x must be less than 1."],
  [z.number().multipleOf(5), 1, "x must be a multiple of 5."],
  [z.string().min(1), "", "x must not be empty."],
  [z.string().max(2), "abc", "x must have at most 2 characters."],
  [z.array(z.string()).length(2), [], "x must have exactly 2 entries."],
  [z.url(), "here", "x must be a full address, such as https://example.com/path."],
  [z.string().regex(/^\d$/), "a", "x is not in the right form."],
  [z.enum(["a", "b"]), "c", 'x must be "a" or "b".'],
  [z.strictObject({ usd: z.number().optional() }), { eur: 1 }, 'x has no field "eur". Its fields are: usd.'],
  [Shape, { type: "c" }, 'x.type must be "a" or "b".'],
  [z.union([z.string(), z.number()]), true, "x must be text or a number."],
  [z.union([z.string(), z.object({ n: z.number() })]), { n: "1" }, "x is not valid: n must be a number."],
  [
    z.record(z.string().max(1), z.number()),
    { ab: 1 },
    "x.ab is not allowed as a name. It must have at most 1 character.",
  ],
  [z.string().refine(() => false), "a", "x is not valid."],
  [z.string().regex(/^a/, "Start it with an a"), "b", "x: Start it with an a."],
])("each kind of bad field is described in plain words (%#)", (schema, x, message) => {
  expect(describeProblems(fieldProblems(z.object({ x: schema }).safeParse({ x }).error))).toBe(message);
});

test.each([
  [{ required: ["name"] }, {}, 'it is missing the field "name"'],
  [{ additionalProperties: false }, { old: 1 }, 'it must not have the field "old"'],
  [{ properties: { n: { type: ["integer", "null"] } } }, { n: "1" }, "n must be a whole number or null"],
  [{ exclusiveMinimum: 0 }, 0, "it must be more than 0"],
  [{ minItems: 1 }, [], "it must have at least 1 entry"],
  [{ maxLength: 2 }, "abc", "it must have at most 2 characters"],
  [{ anyOf: [{ const: 1 }, { const: 2 }] }, 3, "it must have one of the forms that the schema allows"],
  [{ not: {} }, 1, `it breaks the schema's "not" rule`],
])("a value that breaks a user's JSON Schema is described in plain words (%#)", async (schema, value, problem) => {
  expect(await (await compileSchema(schema))(value)).toBe(problem);
});

test("the API names a refused field by its path, and gives a form what it needs to use its own label", async () => {
  const app = await startApp();
  const refusal = await app.refusal("add_items", {
    task_id: "t",
    items: [{ input: "a" }, { input: "b", expected: 1 }],
  });
  expect(refusal.message).toBe("items.1.expected must be text.");
  expect(describeProblems(refusal.fields, fieldLabel)).toBe("Expected output (entry 2) must be text.");
});

test("costs keep three significant digits, and never less than cents", () => {
  expect([0.0104, 0.0112, 0.000012, 0.104, 0.5, 0.9996, 0, 1234.567, null].map(formatCost)).toEqual([
    "$0.0104",
    "$0.0112",
    "$0.000012",
    "$0.104",
    "$0.50",
    "$1.00",
    "$0.00",
    "$1,234.57",
    "Unknown",
  ]);
});
