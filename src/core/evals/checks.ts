import { z } from "zod";

const Pattern = z.string().min(1).max(2000);
export const Rubric = z.string().trim().min(1).max(100_000);

const Text = z.string().max(1_000_000);
const value = Text.optional().describe("What to compare with; by default the item's expected output.");
const ignore_case = z.boolean().optional().describe("Treat upper and lower case alike.");

const check = <Type extends string, Shape extends z.ZodRawShape>(type: Type, passes: string, shape: Shape) =>
  z.strictObject({
    type: z.literal(type).describe(`Passes when ${passes}.`),
    ...shape,
    extract: Pattern.optional().describe("Regex: judge the first group of its last match. No match fails."),
    negate: z.boolean().optional().describe("Pass when the check does not hold."),
  });

export const CHECKS = [
  check("exact", "the output equals the value after trimming, or as JSON", { value, ignore_case }),
  check("contains", "the output contains the values", {
    values: z.array(Text).min(1).max(100).optional().describe("Texts to find; by default the item's expected output."),
    match: z.enum(["all", "any"]).optional().describe("Whether all (the default) or any must be found."),
    ignore_case,
  }),
  check("starts_with", "the output starts with the value", { value, ignore_case }),
  check("regex", "the pattern matches somewhere in the output", {
    pattern: Pattern.optional().describe("RE2 syntax; by default the item's expected output."),
    ignore_case,
  }),
  check("numeric", "the output's last number equals the value's, commas ignored", {
    value,
    tolerance: z.number().min(0).optional().describe("The largest difference that passes; 0 by default."),
  }),
  check("valid_json", "the output is JSON", {}),
  check("contains_json", "the output has a JSON object or array in it", {}),
  check("json_schema", "the output is JSON that fits the schema", {
    schema: z.record(z.string(), z.unknown()).describe("A JSON Schema."),
  }),
  check("fields_equal", "the output and the value are JSON objects with equal fields", {
    value,
    fields: z
      .array(z.string().min(1).max(200))
      .min(1)
      .max(100)
      .optional()
      .describe("Names or dotted paths; by default every field of the value."),
  }),
  check("tool_called", "the model called the tool", {
    tool: z.string().min(1).max(200).optional().describe("The tool's name; by default any tool."),
  }),
] as const;

/** A pass or fail that needs no model. */
export const Check = z.discriminatedUnion("type", CHECKS);
export type Check = z.infer<typeof Check>;

/** A check that belongs to one item. The `item_checks` judge runs it. */
export const ItemCheck = z
  .discriminatedUnion("type", [
    ...CHECKS,
    check("llm_rubric", "a model finds that the output meets the rubric", {
      rubric: Rubric.describe("What a passing output is like."),
    }),
  ])
  .meta({ id: "ItemCheck" });
export type ItemCheck = z.infer<typeof ItemCheck>;
