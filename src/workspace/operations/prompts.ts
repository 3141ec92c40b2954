import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Name } from "../../core/schemas.ts";
import { NO_QUOTES, PromptBody, PromptDetail } from "../../core/workspace/prompts.ts";
import { promptIdsOf, type RunConfig } from "../../core/workspace/run-configs.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";
import { resolveText } from "../prompts.ts";

const task_id = Id.describe("The task's id.");

export const promptFields = {
  system: PromptBody.nullish().describe("The whole system text."),
  template: PromptBody.nullish().describe("The user message, with {{column}} or {{input}}. By default the input."),
};

function onlyPromptOf(config: RunConfig): string {
  const [only, ...others] = promptIdsOf(config);
  if (others.length > 0) throw invalid("That run config has several prompts. get_run_config gives all their texts.");
  if (only !== undefined) return only;
  throw invalid(`That run config uses ${config.kind === "app" ? "an app" : "logged outputs"}, and has no prompt.`);
}

export const promptOperations = ({ tasks, prompts, quotes, runConfigs }: Workspace): Operations => ({
  list_prompts: defineOperation({
    route: "GET /api/prompts",
    summary: "List a task's prompts, oldest first.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ task_id, ...paging }),
    output: pageOf(PromptDetail),
    async run({ task_id, ...asked }, { db, caller }) {
      await tasks.get(db, task_id);
      const page = pageFrom(await prompts.list(db, task_id), asked);
      const found = await quotes.of(task_id, page.items, caller);
      return { ...page, items: page.items.map((prompt, index) => ({ ...prompt, quotes: found[index] ?? NO_QUOTES })) };
    },
  }),

  get_prompt: defineOperation({
    route: "GET /api/prompts/{id}",
    summary: "Get a prompt's text, its size in tokens, and whether it quotes val or test items.",
    role: "member",
    agent: "allow",
    effect: "read",
    input: z.object({ id: Id.describe("The id of the prompt, or of a run config that uses it.") }),
    output: PromptDetail,
    async run({ id }, { db, caller }) {
      const promptId = id.startsWith("config_") ? onlyPromptOf(await runConfigs.get(db, id)) : id;
      const prompt = await prompts.get(db, promptId);
      return { ...prompt, quotes: await quotes.ofOne(prompt.task_id, prompt, caller) };
    },
  }),

  create_prompt: defineOperation({
    route: "POST /api/prompts",
    summary:
      "Create a prompt. Prompts never change: to edit one, name it as the parent and give the texts that differ.",
    role: "member",
    agent: "allow",
    effect: "staged",
    status: 201,
    input: z.object({
      task_id,
      name: Name.optional().describe("By default `Prompt N`."),
      ...promptFields,
      parent_id: Id.optional().describe("The prompt that this is an edit of."),
    }),
    output: PromptDetail,
    async run(prompt, { db, caller, commit }) {
      const text = await resolveText(db, await tasks.get(db, prompt.task_id), prompt);
      const quoted = await quotes.ofOne(prompt.task_id, text, caller);
      return commit(async (tx) => ({ ...(await prompts.create(tx, prompt, caller)), quotes: quoted }));
    },
  }),
});
