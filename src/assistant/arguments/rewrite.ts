import type { JsonObject } from "../../core/json.ts";
import type { PromptText } from "../../core/workspace/prompts.ts";
import { parseTemplate, variablesIn } from "../../core/workspace/template.ts";

/** Fewer words around the placeholders only frame the input, as in `Ticket: {{text}}`. */
const FEWEST_WORDS = 4;
/** A new text that has this share of an old one's words is a rewrite of it. */
const REPEATED_SHARE = 0.5;

export interface Interpretation {
  input: JsonObject;
  /** Tells the model what was made of its arguments, where it may have expected something else. */
  note?: string;
}

function wordsOf(text: string): Set<string> {
  const own = parseTemplate(text).filter((part) => typeof part === "string");
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(own.join(" ").toLowerCase());
  return new Set([...segments].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : [])));
}

/**
 * A derived prompt keeps whichever text is left out. So a model that rewrites a template, and gives the result as
 * `system`, would have the old prompt sent after the new one.
 */
export function interpretRewrite(input: JsonObject, parent: PromptText): Interpretation {
  const { system, template, ...others } = input;
  const kept = { system: system === undefined && parent.system, template: template === undefined && parent.template };
  // Nobody wants no prompt at all: these are empty values for fields that were to be left out.
  if (!system && !template && !kept.system && !kept.template) return { input: others };
  if (typeof system !== "string" || system === "" || !kept.template || parent.system !== null) return { input };

  const old = wordsOf(kept.template);
  if (old.size < FEWEST_WORDS) return { input };
  const variables = variablesIn(kept.template);
  if (variables.every((variable) => variablesIn(system).includes(variable))) {
    const note =
      "Your `system` has the template's placeholders, so it has become the template, in place of the old one.";
    return { input: { ...others, template: system }, note };
  }
  const words = wordsOf(system);
  if ([...old].filter((word) => words.has(word)).length < old.size * REPEATED_SHARE) {
    return {
      input,
      note: "The old template, which holds the prompt, is still sent after this. To rewrite it, give `template`.",
    };
  }
  const bare = variables.map((name) => (variables.length > 1 ? `${name}: {{${name}}}` : `{{${name}}}`)).join("\n\n");
  const note = `Your \`system\` rewrites the old template, so the template is now only ${JSON.stringify(bare)}.`;
  return { input: { ...input, template: bare }, note };
}

/** An app has no `system` or `template`. Where it has one prompt, a text that is given as either can only mean that one. */
export function interpretAppRewrite(input: JsonObject, [name, ...otherNames]: string[]): Interpretation {
  const { system, template, ...others } = input;
  if (!system && !template) return { input: others };
  if (name === undefined || otherNames.length > 0 || others.prompts !== undefined || (system && template))
    return { input };
  const note = `This run config calls an app, so your text has become its prompt "${name}".`;
  return { input: { ...others, prompts: { [name]: system || template } }, note };
}
