import { z } from "zod";
import { RubricText } from "../fields.ts";
import { schemasOf } from "../judge.ts";
import { contains } from "./contains.ts";
import { containsJson } from "./contains-json.ts";
import { checkSchema } from "./define.ts";
import { exact } from "./exact.ts";
import { fieldsEqual } from "./fields-equal.ts";
import { jsonSchema } from "./json-schema.ts";
import { maxCost, maxLatency } from "./limits.ts";
import { numeric } from "./numeric.ts";
import { regex } from "./regex.ts";
import { startsWith } from "./starts-with.ts";
import { toolCalls } from "./tool-calls.ts";
import { forbiddenTools, maxSteps, toolCalled } from "./tool-use.ts";
import { validJson } from "./valid-json.ts";

/** In the order in which the web app offers them. */
export const CHECKS = [
  exact,
  contains,
  startsWith,
  regex,
  numeric,
  validJson,
  containsJson,
  jsonSchema,
  fieldsEqual,
  toolCalled,
  toolCalls,
  forbiddenTools,
  maxSteps,
  maxLatency,
  maxCost,
] as const;

/** A check that belongs to one item. The `item_checks` judge runs it. */
export const ItemCheck = z
  .discriminatedUnion("type", [
    ...schemasOf(CHECKS),
    checkSchema("llm_rubric", "a model finds that the output meets the rubric", {
      rubric: RubricText.describe("What a passing output is like."),
    }),
    z.strictObject({
      type: z.literal("unsupported").describe("A placeholder for a check that could not be imported."),
      source: z.string().max(200).describe("How the file wrote it."),
    }),
  ])
  .meta({ id: "ItemCheck" });
export type ItemCheck = z.infer<typeof ItemCheck>;

export const supportedChecks = <Check extends { type?: unknown }>(checks: Check[]) =>
  checks.filter((check): check is Exclude<Check, { type: "unsupported" }> => check.type !== "unsupported");
