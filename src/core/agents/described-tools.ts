import { z } from "zod";
import { invalid } from "../errors.ts";
import { isJsonObject, JsonObject } from "../json.ts";
import { describeProblems, fieldProblems } from "../validation.ts";

export const MOST_TOOLS = 128;

const ScriptedResult = z.strictObject({
  arguments: JsonObject.optional().describe("It answers a call that has at least these arguments; by default any."),
  result: z
    .unknown()
    .refine((value): boolean => value !== undefined, "Is required")
    .describe("A text, or any JSON."),
  failed: z.boolean().optional().describe("Whether the model is told that the call failed."),
});

/** A tool that no program stands behind. */
export const DescribedTool = z
  .strictObject({
    name: z.string().min(1).max(200).describe("The tool's name."),
    description: z.string().max(100_000).optional().describe("What the model is told about it."),
    parameters: JsonObject.optional().describe("The JSON Schema of its arguments; by default it has none."),
    result: z
      .unknown()
      .optional()
      .describe("What a call returns: a text, or any JSON. Without this or `results`, a call is the model's answer."),
    results: z
      .array(ScriptedResult)
      .max(1000)
      .optional()
      .describe("Results by arguments. The first that fits is used."),
  })
  .meta({ id: "DescribedTool" });
export type DescribedTool = z.infer<typeof DescribedTool>;

export const DescribedTools = z
  .array(DescribedTool)
  .max(MOST_TOOLS)
  .refine((tools) => new Set(tools.map(({ name }) => name)).size === tools.length, "Two tools have the same name");

/** The script of a tool's results, the catch-all last. Empty where a call of it ends the model's turn. */
export const resultsOf = ({ results = [], result }: DescribedTool): Array<z.infer<typeof ScriptedResult>> =>
  result === undefined ? results : [...results, { result }];

const SCHEMA_FIELDS = ["parameters", "input_schema", "inputSchema"];

/** A column named `tools` may as well list a plumber's, so a name alone doesn't make a definition. */
export const looksLikeTool = (value: unknown): boolean =>
  isJsonObject(value) &&
  (isJsonObject(value.function) ||
    value.type === "function" ||
    ("name" in value && [...SCHEMA_FIELDS, "result", "results"].some((field) => field in value)));

/** A definition as OpenAI, Anthropic or MCP writes it, in Whetstone's form. Null stands for a missing field in Parquet. */
function inOwnForm(given: unknown): unknown {
  if (!isJsonObject(given)) return given;
  const tool = isJsonObject(given.function) ? { ...given, ...given.function } : given;
  const { name, description, result, results } = tool;
  const parameters = SCHEMA_FIELDS.map((field) => tool[field]).find(Boolean);
  return Object.fromEntries(
    Object.entries({ name, description, parameters, result, results }).filter(([, value]) => value != null),
  );
}

/** Reads a list of definitions in any of those forms, or an object with one in `tools`. `source` names it in an error. */
export function parseTools(given: unknown, source: string): DescribedTool[] {
  const list = isJsonObject(given) ? given.tools : given;
  if (!Array.isArray(list)) {
    throw invalid(`${source} must be a list of tools, such as [{"name": "get_weather", "parameters": {…}}].`);
  }
  const { data, error } = z.object({ tools: DescribedTools }).safeParse({ tools: list.map(inOwnForm) });
  if (data) return data.tools;
  throw invalid(`${source} can't be used. ${describeProblems(fieldProblems(error))}`);
}

/** A tool of `over` takes the place of its namesake, and keeps what it doesn't say itself. */
export function mergeTools(base: DescribedTool[], over: DescribedTool[]): DescribedTool[] {
  const merged = new Map(base.map((tool) => [tool.name, tool]));
  for (const tool of over) merged.set(tool.name, { ...merged.get(tool.name), ...tool });
  return [...merged.values()];
}
