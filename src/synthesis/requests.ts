import { clip } from "../core/format.ts";
import type { JsonObject } from "../core/json.ts";
import { inFrames } from "../core/judges/frames.ts";
import { objectSchema } from "../core/judges/replies.ts";
import type { Brief } from "../core/synthesis/item-plans.ts";
import type { Item } from "../core/workspace/items.ts";
import { fillTemplate, parseTemplate } from "../core/workspace/template.ts";
import type { ItemForm } from "./item-form.ts";
import itemsPrompt from "./prompts/items.md?raw";
import outlinePrompt from "./prompts/outline.md?raw";
import type { Seed } from "./seeds.ts";

const EXAMPLE_CHARACTERS = 2000;

export interface WritingRequest {
  system: string;
  user: string;
  schema: JsonObject | undefined;
}

/** The brief, with the train items that stand as examples and what a task's items look like. */
export interface Material {
  brief: Brief;
  items: Item[];
  form: ItemForm;
}

function aboutTask({ brief, items }: Material): string {
  const shown = items.map(({ input, expected }) => clip(JSON.stringify({ input, expected }), EXAMPLE_CHARACTERS));
  const examples = [brief.examples.trim(), ...shown].filter(Boolean).join("\n");
  return inFrames([
    ["task", brief.description],
    ["examples", examples || null],
  ]);
}

const formsOf = ({ input, expected }: ItemForm): string =>
  `The JSON Schema of an input: ${JSON.stringify(input)}\nThe JSON Schema of an answer: ${JSON.stringify(expected)}`;

const TEXTS = { type: "array", items: { type: "string" } };
const OUTLINE_SCHEMA = objectSchema({
  dimensions: { type: "array", items: objectSchema({ name: { type: "string" }, values: TEXTS }) },
  hard_cases: TEXTS,
  out_of_scope: TEXTS,
  labels: TEXTS,
});
const OUTLINE_SHAPE =
  '{"dimensions": [{"name": "…", "values": ["…"]}], "hard_cases": ["…"], "out_of_scope": ["…"], "labels": ["…"]}';

/** `problem` is what was wrong with the last reply. */
export function outlineRequest(material: Material, problem?: string): WritingRequest {
  const parts = [aboutTask(material), material.form.hasOwnSchema && formsOf(material.form)];
  return {
    system: fillTemplate(parseTemplate(outlinePrompt), { shape: OUTLINE_SHAPE }),
    user: [...parts, problem && `An earlier plan could not be used: ${problem}`].filter(Boolean).join("\n\n"),
    schema: OUTLINE_SCHEMA,
  };
}

/** `rejected` says, by a seed's number, why its last draft was dropped. */
export function itemsRequest(material: Material, seeds: Seed[], rejected?: Map<number, string>): WritingRequest {
  const { form } = material;
  const scenarios = seeds.map(({ number, tags }) => {
    const earlier = rejected?.has(number) ? `\n   An earlier draft was dropped. ${rejected.get(number)}` : "";
    return `${number + 1}. ${tags.join("; ")}${earlier}`;
  });
  const entry = objectSchema({ scenario: { type: "integer" }, input: form.input, expected: form.expected });
  const shape = '{"items": [{"scenario": NUMBER, "input": INPUT, "expected": ANSWER}]}';
  return {
    system: fillTemplate(parseTemplate(itemsPrompt), { forms: formsOf(form), shape }),
    user: `${aboutTask(material)}\n\n${inFrames([["scenarios", scenarios.join("\n")]])}`,
    schema: form.hasOwnSchema ? undefined : objectSchema({ items: { type: "array", items: entry } }),
  };
}
