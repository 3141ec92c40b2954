import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { JsonObject } from "../../core/json.ts";
import { Usage } from "../../core/models/model.ts";
import type { Proposal } from "../../core/schemas.ts";
import { ChatTurn, type Item, ItemInput } from "../../core/workspace/items.ts";
import { Output } from "../../core/workspace/outputs.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import { checkInputs } from "../../workspace/items/write.ts";
import type { Generator } from "./index.ts";
import type { Plan, Prepared } from "./prepare.ts";

const Subject = z.object({
  id: Id.describe("The run config's id."),
  item_id: Id.optional().describe("An item of its task."),
  input: ItemInput.optional().describe("Instead of an item: a text, an object of columns, or chat turns."),
});
type Subject = z.infer<typeof Subject>;

export function generatorOperations({ prepare, renderer, trials, workspace }: Generator): Operations {
  async function itemOf({ id, item_id, input }: Subject, { db, caller }: ReadContext): Promise<Pick<Item, "input">> {
    const { task_id } = await workspace.runConfigs.get(db, id);
    if (input !== undefined && item_id === undefined) {
      await checkInputs(await workspace.tasks.get(db, task_id), [input]);
      return { input };
    }
    if (input !== undefined || item_id === undefined) throw invalid("Give either item_id or input.");
    const item = await workspace.items.get(db, item_id, caller);
    if (item.task_id !== task_id) throw invalid("The item and the run config belong to different tasks.");
    return item;
  }

  async function planFor(subject: Subject, context: ReadContext): Promise<{ prepared: Prepared; plan: Plan }> {
    const item = await itemOf(subject, context);
    const prepared = await prepare(context.db, subject.id, context.caller);
    return { prepared, plan: prepared.plan(item) };
  }

  return {
    render_request: defineOperation({
      route: "POST /api/run_configs/{id}/render",
      summary: "Show the first request that a run config makes for an item or an input, without calling the model.",
      agent: "allow",
      effect: "read",
      input: Subject,
      output: z.object({
        messages: z.array(ChatTurn).describe("The messages; none for logged outputs."),
        tools: z.array(z.string()).describe("The names of the tools on offer."),
        output_schema: JsonObject.nullable().describe("The schema that the answer must fit."),
      }),
      async run(subject, context) {
        const { input } = await itemOf(subject, context);
        const config = await workspace.runConfigs.get(context.db, subject.id);
        const { output_schema } = await workspace.tasks.get(context.db, config.task_id);
        const render = await renderer(context.db, config);
        return { messages: render(input), tools: config.tools.map(({ name }) => name), output_schema };
      },
    }),

    try_run_config: defineOperation({
      route: "POST /api/run_configs/{id}/try",
      summary: "Run a run config once, on an item or an input. The output is neither scored nor stored.",
      agent: "approval",
      effect: "external",
      input: Subject,
      output: z.object({
        output: Output.describe("What it answered."),
        usage: Usage.nullable().describe("The tokens of all its calls; null where the provider reports none."),
        cost_usd: z.number().nullable().describe("Its cost; null where the price is unknown."),
        latency_ms: z.number().describe("How long the model took."),
      }),
      async propose(subject, context) {
        const { prepared, plan } = await planFor(subject, context);
        return proposalFor(prepared, plan);
      },
      async run(subject, context) {
        const { prepared, plan } = await planFor(subject, context);
        const { output, usage, costUsd, latencyMs } = await trials.run(prepared, plan, context.caller, context.signal);
        return { output, usage, cost_usd: costUsd, latency_ms: latencyMs };
      },
    }),
  };
}

function proposalFor({ config, model }: Prepared, plan: Plan): Proposal {
  if (!model) return { summary: "Show one item's logged output.", spend: null };
  const [likely, worst] = [plan.likelyCost(), plan.worstCost()];
  const tools = config.tools.length > 0 ? ` It may call ${config.tools.map(({ name }) => name).join(", ")}.` : "";
  // Twice the worst case leaves room for the second try after a call that was cut off.
  const budget = worst.usd
    ? { usd: Math.ceil(worst.usd * 200) / 100 }
    : { tokens: 2 * (worst.inputTokens + worst.outputTokens) };
  return {
    summary: `Try "${config.name}" (${model.model}) on one input.${tools}`,
    spend: { items: 1, estimated_usd: likely.usd, estimated_tokens: likely.inputTokens + likely.outputTokens, budget },
  };
}
