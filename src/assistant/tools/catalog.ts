import { z } from "zod";
import { isJsonObject, type JsonObject } from "../../core/json.ts";
import type { JsonSchema, Tool } from "../../models/index.ts";
import { isStream, type Operation, type Operations } from "../../operations/define.ts";
import { judgeNamed, withJudgesOutlined } from "./judge-kinds.ts";

/**
 * The operations that the work of measuring and improving a prompt needs again and again, each with the fields that its
 * tool leaves unmentioned. They are still accepted, and `describe_operation` shows them.
 */
export const DIRECT_OPERATIONS: Record<string, string[]> = {
  get_overview: [],
  list_items: ["rated", "has_output", "except_ids"],
  get_prompt: [],
  derive_run_config: [
    "base_url",
    "prompt_id",
    "prompt_ids",
    "parameters",
    "tools",
    "described_tools",
    "simulated_user",
    "skill_ids",
  ],
  run_eval: [
    "project_id",
    "task_id",
    "resume",
    "concurrency",
    "budget",
    "fresh",
    "repeats",
    "seed",
    "eval_config_id",
    "baseline_id",
  ],
  get_results: ["eval_config_id", "score", "sample", "seed"],
  compare_run_configs: ["eval_config_id", "score", "sample", "seed"],
  get_failure_digest: ["eval_config_id", "score"],
  get_wins_and_losses: ["eval_config_id", "score"],
};

export const DESCRIBE_OPERATION = {
  description: "Show an operation's arguments. Without a name, list all operations with what they do.",
  input: z.object({ name: z.string().max(100).optional().describe("The operation.") }),
};

export const CALL_OPERATION = {
  description: "Call an operation that has no tool of its own.",
  input: z.object({
    name: z.string().max(100).describe("The operation."),
    input: z.record(z.string(), z.unknown()).default({}).describe("Its arguments, as describe_operation shows them."),
  }),
};

const isFreeForm = (field: unknown): field is JsonObject =>
  isJsonObject(field) && field.type === "object" && field.properties === undefined;

/** For a model that can't fill in an object whose fields are not declared. It writes each such object as text. */
export const withoutFreeFormObjects = (tools: Tool[]): Tool[] =>
  tools.map((tool) => {
    const fields = Object.entries(tool.parameters.properties ?? {}).map(([name, field]) => [
      name,
      isFreeForm(field) ? { type: "string", description: `${field.description} Write it as a JSON object.` } : field,
    ]);
    return { ...tool, parameters: { ...tool.parameters, properties: Object.fromEntries(fields) } };
  });

/** The operations that an agent may call. */
export const agentOperations = (operations: Operations): Array<[string, Operation]> =>
  Object.entries(operations).flatMap(([name, operation]) =>
    isStream(operation) || operation.agent === "deny" ? [] : [[name, operation]],
  );

export const toolOf = (name: string, description: string, input: z.ZodObject, unmentioned: string[] = []): Tool => ({
  name,
  description,
  parameters: schemaOf(
    z.object(Object.fromEntries(Object.entries(input.shape).filter(([it]) => !unmentioned.includes(it)))),
  ),
});

/** Limits that a model seldom meets. An error names them, which costs less than sending them with every request. */
const NOISE = ["$schema", "id", "pattern", "minLength", "maxLength", "minItems", "maxItems", "propertyNames"];

function schemaOf(input: z.ZodObject): JsonSchema {
  const schema = z.toJSONSchema(input, {
    io: "input",
    override({ jsonSchema }) {
      for (const keyword of NOISE) delete jsonSchema[keyword];
      if (typeof jsonSchema.maximum === "number" && jsonSchema.maximum >= 10_000) delete jsonSchema.maximum;
      if (jsonSchema.minimum === 0 || jsonSchema.minimum === 1) delete jsonSchema.minimum;
      const { additionalProperties: others } = jsonSchema;
      if (isJsonObject(others) && Object.keys(others).length === 0) jsonSchema.additionalProperties = true;
    },
  });
  delete schema.$schema;
  return withJudgesOutlined({ ...schema });
}

/** Undefined unless the name is that of a kind of judge. */
export function describeJudge(name: string) {
  const kind = judgeNamed(name);
  return kind && { name, input: schemaOf(kind.schema) };
}

export const describeOperation = (name: string, { summary, agent, input }: Operation) => ({
  name,
  summary,
  needs_approval: agent === "approval",
  input: schemaOf(input),
});

export const listOperations = (operations: Array<[string, Operation]>) => ({
  operations: Object.fromEntries(operations.map(([name, { summary }]) => [name, summary])),
});
