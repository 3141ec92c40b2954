import { isJsonObject, type JsonObject } from "../core/json.ts";
import { objectSchema } from "../core/judges/replies.ts";
import { type Item, ItemInput } from "../core/workspace/items.ts";
import type { Task } from "../core/workspace/tasks.ts";
import { cellText, spelledValue } from "../core/workspace/template.ts";
import { textsIn } from "../workspace/items/search.ts";
import { compileSchema } from "../workspace/safe-schema.ts";

const TEXT = { type: "string" };
const CHAT = {
  type: "array",
  items: objectSchema({ role: { type: "string", enum: ["system", "user", "assistant"] }, content: TEXT }),
};

/** What a task's items look like. */
export interface ItemForm {
  input: JsonObject;
  expected: JsonObject;
  /** Whether a schema is the user's own, which a provider may refuse as a response format. */
  hasOwnSchema: boolean;
  /** A draft as an item, or else what is wrong with it, in words that quote nothing. */
  read(draft: JsonObject): Promise<{ input: ItemInput; expected: string } | string>;
}

/** A task without a schema goes by its items. */
function schemaLike(input: ItemInput | undefined): JsonObject {
  if (Array.isArray(input)) return CHAT;
  if (!isJsonObject(input)) return TEXT;
  const isFlat = Object.values(input).every((value) => typeof value === "string");
  return isFlat
    ? objectSchema(Object.fromEntries(Object.keys(input).map((name) => [name, TEXT])))
    : { type: "object", required: Object.keys(input) };
}

export async function itemFormOf(
  task: Pick<Task, "input_schema" | "output_schema">,
  examples: Item[],
  labels: string[],
): Promise<ItemForm> {
  const input = task.input_schema ?? schemaLike(examples[0]?.input);
  const expected = task.output_schema ?? (labels.length > 0 ? { ...TEXT, enum: labels } : TEXT);
  const [inputProblem, outputProblem] = await Promise.all([compileSchema(input), compileSchema(expected)]);

  function answerIn(value: unknown): unknown {
    if (task.output_schema)
      return typeof value === "string" && expected.type !== "string" ? spelledValue(value) : value;
    const text = cellText(value).trim();
    return labels.find((label) => label.toLowerCase() === text.toLowerCase()) ?? text;
  }

  return {
    input,
    expected,
    hasOwnSchema: Boolean(task.input_schema ?? task.output_schema) || (input.type === "object" && !input.properties),
    async read(draft) {
      const written = ItemInput.safeParse(draft.input).data;
      if (written === undefined || textsIn(written).every((text) => text.trim() === "")) return "It has no input.";
      if (await inputProblem(written)) return "Its input does not fit the schema.";
      const answer = answerIn(draft.expected ?? null);
      if (answer === null || answer === "") return "It has no answer.";
      if (await outputProblem(answer)) return "Its answer does not fit the schema or the labels.";
      return { input: written, expected: task.output_schema ? JSON.stringify(answer) : cellText(answer) };
    },
  };
}
