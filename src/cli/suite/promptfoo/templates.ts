import nunjucks from "nunjucks";
import { invalid, messageOf } from "../../../core/errors.ts";
import { clip, oneLine } from "../../../core/format.ts";
import { isJsonObject, type JsonObject } from "../../../core/json.ts";

// A Nunjucks template can run code. So this is used only in a child process, on templates from the config's own files.
const environment = new nunjucks.Environment([], { autoescape: false }).addFilter("load", JSON.parse);
const compiled = new Map<string, nunjucks.Template>();

/** An object that stands alone in a template is written as JSON. */
function printable(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  return Object.defineProperty(structuredClone(value), "toString", { value: () => JSON.stringify(value) });
}

export function render(template: string, variables: JsonObject): string {
  if (!/\{[{%#]/.test(template)) return template;
  try {
    const ready = compiled.get(template) ?? nunjucks.compile(template, environment);
    compiled.set(template, ready);
    const { env, ...own } = variables;
    return ready.render({ env, ...Object.fromEntries(Object.entries(own).map(([key, it]) => [key, printable(it)])) });
  } catch (error) {
    const problem = oneLine(messageOf(error).replace("(unknown path)", ""));
    throw invalid(`The template ${JSON.stringify(clip(template, 60))} can't be filled in: ${problem}`);
  }
}

export function mapTexts(value: unknown, change: (text: string) => unknown): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((each) => mapTexts(each, change));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapTexts(each, change)]));
}

/** Fills in each `{{ env.NAME }}`, and leaves the rest of a template for later. */
export const withEnvironment = (value: unknown, env: JsonObject): unknown =>
  mapTexts(value, (text) => text.replace(/\{\{\s*env[.[][^}]*\}\}/g, (placeholder) => render(placeholder, { env })));
