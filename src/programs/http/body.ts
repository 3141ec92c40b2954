import { invalid } from "../../core/errors.ts";
import { isJsonObject, parseJson } from "../../core/json.ts";
import type { HttpProgram } from "../../core/programs/http.ts";
import { cellText, parseTemplate } from "../../core/workspace/template.ts";
import type { LookUp } from "./placeholders.ts";

export type Fill<Result> = (lookUp: LookUp) => Result;

/** A JSON string, or a placeholder that stands outside one. */
const STRING_OR_PLACEHOLDER = /"(?:[^"\\]|\\.)*"|\{\{[^{}"\n]+\}\}/g;

export const encodeForUrl = (text: string): string => encodeURIComponent(text.toWellFormed());

/** Values are joined in and never read again, so one that looks like a placeholder stays as it is. */
export function compileText(template: string, encode = (text: string) => text): Fill<string> {
  const parts = parseTemplate(template);
  return (lookUp) =>
    parts.map((part) => (typeof part === "string" ? part : encode(cellText(lookUp(part.variable))))).join("");
}

/** A string that is one placeholder becomes that value, so that a number, a list or chat turns keep their type. */
function compileJson(template: unknown): Fill<unknown> {
  if (typeof template === "string") {
    const [only, ...rest] = parseTemplate(template);
    return typeof only === "object" && rest.length === 0 ? (lookUp) => lookUp(only.variable) : compileText(template);
  }
  if (Array.isArray(template)) {
    const items = template.map(compileJson);
    return (lookUp) => items.map((fill) => fill(lookUp));
  }
  if (!isJsonObject(template)) return () => template;
  const fields = Object.entries(template).map(([name, value]) => ({ name, fill: compileJson(value) }));
  return (lookUp) => Object.fromEntries(fields.map(({ name, fill }) => [name, fill(lookUp)]));
}

/** Both `{"q": "{{input}}"}` and `{"q": {{input}}}` are read. */
function parseJsonTemplate(text: string): unknown {
  const value = parseJson(text.replace(STRING_OR_PLACEHOLDER, (it) => (it.startsWith('"') ? it : JSON.stringify(it))));
  if (value !== undefined) return value;
  throw invalid(
    'The body is not JSON. Write it like {"question": "{{input}}"}, or add a Content-Type header for a form or plain text.',
  );
}

/** Each value is escaped for the body's type, so no item can change the request's shape. */
export function compileBody(body: NonNullable<HttpProgram["body"]>, contentType: string): Fill<string> {
  if (/json/i.test(contentType)) {
    const fill = compileJson(typeof body === "string" ? parseJsonTemplate(body) : body);
    return (lookUp) => JSON.stringify(fill(lookUp));
  }
  if (/x-www-form-urlencoded/i.test(contentType) && !Array.isArray(body)) {
    if (typeof body === "string") return compileText(body, encodeForUrl);
    const fields = Object.entries(body).map(([name, value]) => ({ name, fill: compileText(cellText(value)) }));
    return (lookUp) => new URLSearchParams(fields.map(({ name, fill }) => [name, fill(lookUp)])).toString();
  }
  if (/^text\/plain/i.test(contentType) && typeof body === "string") return compileText(body);
  throw invalid(`This body can't be sent as ${contentType}. Use JSON, a form of fields, or a text as text/plain.`);
}
