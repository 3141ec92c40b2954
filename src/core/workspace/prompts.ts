import { z } from "zod";
import { Id } from "../ids.ts";
import { Author, Timestamp } from "../schemas.ts";
import { variablesIn } from "./template.ts";

export const PromptBody = z.string().max(1_000_000);

/** What a model is sent. */
export interface PromptText {
  system: string | null;
  template: string | null;
}

export const variablesOf = (prompt: PromptText | undefined): string[] =>
  variablesIn(`${prompt?.system ?? ""}\n${prompt?.template ?? ""}`);

/** The template's variable, if the prompt has no other. An input that is one text fills it, whatever it is called. */
export function soleVariableOf(prompt: PromptText): string | undefined {
  return variablesOf(prompt).length === 1 ? variablesIn(prompt.template ?? "")[0] : undefined;
}

export const Prompt = z
  .object({
    id: Id.describe("The prompt's id."),
    task_id: Id.describe("Its task."),
    number: z.number().int().describe("1 for the task's first prompt, 2 for the next, and so on."),
    name: z.string().describe("Its name."),
    app_prompt: z.string().optional().describe("For a version of an app's named prompt: that name."),
    system: z.string().nullable().describe("The system text, or the whole text of an app's prompt."),
    template: z.string().nullable().describe("The user message, with {{column}} filled in; null sends the input."),
    tokens: z.number().int().describe("About how many tokens its own text has."),
    parent_id: Id.nullable().describe("The prompt that it is an edit of."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "Prompt" });
export type Prompt = z.infer<typeof Prompt>;

export const Quotes = z
  .object({
    flagged: z
      .boolean()
      .describe(
        "Whether the prompt quotes val or test items, which inflates its scores on them. For agents, val items only.",
      ),
    val_item_ids: z.array(Id).describe("Some of the val items that it quotes."),
    test_item_ids: z.array(Id).describe("Some of the test items that it quotes. Always empty for agents."),
  })
  .meta({ id: "Quotes" });
export type Quotes = z.infer<typeof Quotes>;

export const NO_QUOTES: Quotes = { flagged: false, val_item_ids: [], test_item_ids: [] };

export const PromptDetail = Prompt.extend({ quotes: Quotes.describe("The held-out items that it quotes.") }).meta({
  id: "PromptDetail",
});
export type PromptDetail = z.infer<typeof PromptDetail>;
