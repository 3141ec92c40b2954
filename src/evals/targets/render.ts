import type { JsonObject } from "../../core/json.ts";
import { ChatTurn, type ItemInput } from "../../core/workspace/items.ts";
import { type PromptText, soleVariableOf } from "../../core/workspace/prompts.ts";
import { fillTemplate, inputText, parseTemplate } from "../../core/workspace/template.ts";
import type { Skill } from "../../core/workspace/tools.ts";
import jsonAnswer from "./json-answer.md?raw";
import skillsNote from "./skills.md?raw";

export type Renderer = (input: ItemInput) => ChatTurn[];

/** Providers take only an object as a response format. Any other schema is put to the model in words. */
export const isResponseFormat = (schema: JsonObject | null): schema is JsonObject => schema?.type === "object";

const fill = (note: string, values: JsonObject): string => fillTemplate(parseTemplate(note.trim()), values);

/** A template that is only a column such as `chat:1` sends the turns in that column. */
const CHAT_TEMPLATE = /^\{\{(chat:[^{}]+)\}\}$/;
const Turns = ChatTurn.array().min(1);

export function createRenderer(prompt: PromptText, skills: Skill[], schema: JsonObject | null): Renderer {
  const system = parseTemplate(prompt.system ?? "");
  const template = prompt.template === null ? null : parseTemplate(prompt.template);
  const notes = [
    skills.length > 0 &&
      fill(skillsNote, { skills: skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n") }),
    schema && !isResponseFormat(schema) && fill(jsonAnswer, { schema }),
  ];
  const [, chatColumn] = CHAT_TEMPLATE.exec(prompt.template ?? "") ?? [];
  const sole = soleVariableOf(prompt);
  const asColumns = (input: ItemInput): ItemInput => (sole && typeof input === "string" ? { [sole]: input } : input);
  const userTurn = (input: ItemInput): ChatTurn => ({
    role: "user",
    content: template ? fillTemplate(template, asColumns(input)) : inputText(input),
  });

  /** In a chat, the template goes around what the user said last. */
  function turnsOf(input: ItemInput): ChatTurn[] {
    if (!Array.isArray(input))
      return (chatColumn && Turns.safeParse(Object(input)[chatColumn]).data) || [userTurn(input)];
    const last = input.findLastIndex(({ role }) => role === "user");
    return input.map((turn, index) => (index === last ? userTurn(turn.content) : turn));
  }

  return (input) => {
    const turns = turnsOf(input);
    const logged = turns[0]?.role === "system" ? turns.shift() : undefined;
    // Sent beside a chat's own system turn, a prompt would be judged together with the one that it is to replace.
    const text = prompt.system ? fillTemplate(system, input) : logged?.content;
    const content = [text, ...notes].filter(Boolean).join("\n\n");
    return content === "" ? turns : [{ role: "system", content }, ...turns];
  };
}
