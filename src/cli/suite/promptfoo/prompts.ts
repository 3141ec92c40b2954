import { basename } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { clip, oneLine } from "../../../core/format.ts";
import { type JsonObject, parseJson } from "../../../core/json.ts";
import type { ChatTurn } from "../../../core/workspace/items.ts";
import { fillTemplate, missingVariables, parseTemplate, variablesIn } from "../../../core/workspace/template.ts";
import { type Code, codeFile, runCode } from "./code.ts";
import type { Config } from "./config.ts";
import { dataIn, FILE_URL, filesAt, isDataFile, type Project, textIn } from "./project.ts";
import { mapTexts, render } from "./templates.ts";
import type { TestCase } from "./tests.ts";

export type Prompt = { label: string } & ({ template: string } | { code: Code });

const LOOKS_LIKE_FILE = /^[^\s{}]+\.(txt|md|j2|ya?ml|jsonl?|[cm]?[jt]s|py)(:[\w.]+)?$/i;

export function readPrompts(project: Project, { prompts }: Config): Prompt[] {
  return prompts.flatMap((given): Prompt[] => {
    const { id, raw, label } = typeof given === "string" ? { raw: given, id: undefined, label: undefined } : given;
    // A map from files to their labels is an older form.
    if (!raw && !id) return Object.entries(given).flatMap(([file, name]) => promptsAt(project, file, String(name)));
    const text = raw ?? id ?? "";
    if (text.startsWith(FILE_URL) || LOOKS_LIKE_FILE.test(text)) return promptsAt(project, text, label);
    return [{ label: label ?? id ?? clip(oneLine(text), 40), template: text }];
  });
}

function promptsAt(project: Project, reference: string, label: string | undefined): Prompt[] {
  const code = codeFile(project, reference);
  if (code) return [{ label: label ?? basename(reference), code }];
  return filesAt(project, reference).flatMap((file) => {
    const templates = templatesIn(project, file);
    const name = label ?? basename(file);
    return templates.map((template, index) => ({
      label: templates.length > 1 ? `${name} ${index + 1}` : name,
      template,
    }));
  });
}

function templatesIn(project: Project, file: string): string[] {
  const text = textIn(file);
  if (/\.txt$/i.test(file)) return text.split(/^---\s*$/m).flatMap((part) => part.trim() || []);
  if (/\.jsonl$/i.test(file)) return text.split(/\r?\n/).filter((line) => line.trim() !== "");
  const isPlainYaml = isDataFile(file) && !/\.json$/i.test(file) && !text.includes("{%");
  return [isPlainYaml ? JSON.stringify(dataIn(project, file)) : text];
}

/** The text that a provider is given. For a chat that is its JSON. */
export async function renderPrompt(project: Project, prompt: Prompt, test: TestCase): Promise<string> {
  const variables = { env: project.env, ...test.vars };
  const returned =
    "code" in prompt ? await runCode(prompt.code, { context: { vars: test.vars } }, "") : prompt.template;
  // What a function returns holds the test's values already, which must not be read as a template.
  const fill = (text: string): string => ("code" in prompt ? text : render(text, variables));
  const structure = typeof returned === "string" ? parseJson(returned) : returned;
  const text =
    typeof structure === "object" && structure !== null
      ? JSON.stringify(mapTexts(structure, fill))
      : fill(String(returned));
  return `${test.prefix ?? ""}${text}${test.suffix ?? ""}`;
}

const Turns = z.array(z.looseObject({ role: z.string() })).min(1);

const TextTurn = z.object({
  role: z.enum(["system", "developer", "user", "assistant"]).transform((it) => (it === "developer" ? "system" : it)),
  content: z.union([
    z.string(),
    z.array(z.object({ text: z.string() })).transform((parts) => parts.map(({ text }) => text).join("\n")),
  ]),
});

/** Null for a plain text, and `unsupported` for a chat with images, files or tool calls. */
function chatIn(text: string): ChatTurn[] | "unsupported" | null {
  const turns = Turns.safeParse(text.trimStart().startsWith("- role:") ? parse(text) : parseJson(text)).data;
  return turns ? (z.array(TextTurn).safeParse(turns).data ?? "unsupported") : null;
}

/** A prompt in Whetstone's terms. Where its templates can't say it, each row brings it in a column, filled in. */
export interface Translated {
  system?: string;
  template: string;
  column?: { name: string; values: unknown[] };
}

/** The columns of `Translated`, which are no variables of the test. */
const isPromptColumn = (name: string): boolean => /^(prompt|chat):\d+$/.test(name);

/** Whether Whetstone's own filling of `template` gives every row what Nunjucks gave it. */
function fillsAlike(template: string, tests: TestCase[], texts: Array<string | undefined>): boolean {
  const parts = parseTemplate(template);
  const isKnown = (name: string): boolean => tests.some(({ vars }) => missingVariables([name], vars).length === 0);
  return variablesIn(template).every(isKnown) && tests.every(({ vars }, at) => fillTemplate(parts, vars) === texts[at]);
}

const inColumn = (name: string, values: unknown[]): Translated => ({
  template: `{{${name}}}`,
  column: { name, values },
});

/** `texts` are the prompt as it was rendered for each test. */
export function asText(prompt: Prompt, number: number, tests: TestCase[], texts: string[]): Translated {
  if ("template" in prompt && fillsAlike(prompt.template, tests, texts)) return { template: prompt.template };
  return inColumn(`prompt:${number}`, texts);
}

/** For a model, to which a chat goes as its turns. Undefined if those are not all text. */
export function asMessages(prompt: Prompt, number: number, tests: TestCase[], texts: string[]): Translated | undefined {
  const found = texts.map(chatIn);
  if (found.every((chat) => chat === null)) return asText(prompt, number, tests, texts);
  const chats = found.flatMap((chat, at): ChatTurn[][] =>
    chat === "unsupported" ? [] : [chat ?? [{ role: "user", content: texts[at] ?? "" }]],
  );
  if (chats.length < found.length) return undefined;

  const given = "template" in prompt && parseJson(prompt.template) !== undefined ? chatIn(prompt.template) : null;
  const turns = Array.isArray(given) ? given : [];
  const isUsual = /^(system )?user$/.test(turns.map(({ role }) => role).join(" "));
  const fills = ({ content }: ChatTurn, turn: number): boolean =>
    fillsAlike(
      content,
      tests,
      chats.map((chat) => chat[turn]?.content),
    );
  if (!isUsual || !turns.every(fills)) return inColumn(`chat:${number}`, chats);
  return { system: turns.at(-2)?.content, template: turns.at(-1)?.content ?? "" };
}

export const variablesOnly = (input: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(input).filter(([name]) => !isPromptColumn(name)));
