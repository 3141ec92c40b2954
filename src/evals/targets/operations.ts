import { z } from "zod";
import { toolsOfItem } from "../../core/agents/item-script.ts";
import { invalid } from "../../core/errors.ts";
import { Id } from "../../core/ids.ts";
import { JsonObject } from "../../core/json.ts";
import { Usage } from "../../core/models/model.ts";
import type { Proposal } from "../../core/schemas.ts";
import { sum } from "../../core/statistics/evidence.ts";
import { ChatTurn, ItemInput } from "../../core/workspace/items.ts";
import { Output } from "../../core/workspace/outputs.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import type { AppTerms } from "../../models/index.ts";
import { defineOperation, type Operations, type ReadContext } from "../../operations/define.ts";
import { checkInputs } from "../../workspace/items/write.ts";
import type { OutputStep } from "../executor/steps.ts";
import type { Services } from "../services.ts";
import { appTarget } from "./app.ts";
import { loadRenderer, prepareTarget } from "./index.ts";
import { runTrial } from "./trial.ts";

const TrialInput = z.object({
  id: Id.describe("The run config's id."),
  item_id: Id.optional().describe("An item of its task."),
  input: ItemInput.optional().describe("Instead of an item: a text, an object of columns, or chat turns."),
});
type TrialInput = z.infer<typeof TrialInput>;

const TrialResult = z.object({
  output: Output.describe("What it answered."),
  usage: Usage.nullable().describe("The tokens of all its calls; null where the provider reports none."),
  cost_usd: z.number().nullable().describe("Its cost; null where the price is unknown."),
  latency_ms: z.number().describe("How long the model or the app took."),
});

export function targetOperations(services: Services): Operations {
  const { workspace } = services;

  async function load({ id, item_id, input }: TrialInput, { db, caller }: ReadContext) {
    const config = await workspace.runConfigs.get(db, id);
    if (input !== undefined && item_id === undefined) {
      await checkInputs(await workspace.tasks.get(db, config.task_id), [input]);
      return { config, item: { input, metadata: {} } };
    }
    if (input !== undefined || item_id === undefined) throw invalid("Give either item_id or input.");
    const item = await workspace.items.get(db, item_id, caller);
    if (item.task_id !== config.task_id) throw invalid("The item and the run config belong to different tasks.");
    return { config, item };
  }

  async function planFor(request: TrialInput, context: ReadContext) {
    const { config, item } = await load(request, context);
    if (config.app_id && context.caller.actor.kind === "agent") {
      await workspace.apps.requireUsable(context.db, config.app_id, context.caller);
    }
    const target = await prepareTarget(services, context.db, config, context.caller);
    return { config, item, target, step: await target.plan(item) };
  }

  return {
    render_request: defineOperation({
      route: "POST /api/run_configs/{id}/render",
      summary: "Show the first request that a run config makes for an item or an input, without calling the model.",
      role: "member",
      agent: "allow",
      effect: "read",
      input: TrialInput,
      output: z.object({
        messages: z.array(ChatTurn).describe("The messages; none for an app or logged outputs."),
        tools: z.array(z.string()).describe("The names of the tools on offer."),
        output_schema: JsonObject.nullable().describe("The schema that the answer must fit."),
      }),
      async run(request, context) {
        const { config, item } = await load(request, context);
        const { output_schema } = await workspace.tasks.get(context.db, config.task_id);
        const render = await loadRenderer(services, context.db, config);
        const tools = render ? [...config.tools, ...(config.described_tools ?? []), ...toolsOfItem(item.metadata)] : [];
        const names = [...new Set(tools.map(({ name }) => name))];
        return { messages: render?.(item.input) ?? [], tools: names, output_schema };
      },
    }),

    try_run_config: defineOperation({
      route: "POST /api/run_configs/{id}/try",
      summary: "Run a run config once, on an item or an input. The output is neither scored nor stored.",
      role: "member",
      agent: "approval",
      effect: "external",
      input: TrialInput,
      output: TrialResult,
      async propose(request, context) {
        const { config, target, step } = await planFor(request, context);
        if (step.type === "ready") return { summary: "Show one item's logged output.", spend: null };
        return target.app ? proposalForApp(config, target.app, step) : proposalFor(config, step);
      },
      async run(request, context) {
        const { db, caller, signal } = context;
        const { config, item, target, step } = await planFor(request, context);
        if (step.type === "ready") return { output: step.value, usage: null, cost_usd: 0, latency_ms: 0 };
        const missing = config.prompt_id ? await workspace.prompts.inputWarnings(db, config.prompt_id, item.input) : [];
        const trial = await runTrial(services, target, step, caller, signal);
        return { ...trial, output: { ...trial.output, warnings: [...missing, ...trial.output.warnings] } };
      },
    }),

    try_app: defineOperation({
      route: "POST /api/apps/{id}/try",
      summary: "Call an app once on an input, with its own prompts. The output is neither scored nor stored.",
      role: "member",
      agent: "deny",
      effect: "external",
      input: z.object({
        id: Id.describe("The app's id."),
        input: ItemInput.describe("A text, an object of columns, or chat turns."),
      }),
      output: TrialResult,
      async run({ id, input }, { db, caller, signal }) {
        const app = await workspace.apps.get(db, id);
        const target = appTarget(app, {
          open: workspace.apps.open,
          prompts: app.prompts,
          version: null,
          validator: null,
        });
        return runTrial(services, target, await target.plan({ input }), caller, signal);
      },
    }),
  };
}

function proposalForApp({ name }: RunConfig, app: AppTerms, step: OutputStep): Proposal {
  const likely = likelySpend(step);
  const appCalls = step.appCalls ?? 1;
  const isPriced = app.maxCostUsd !== null && likely.estimated_usd !== null;
  return {
    summary: `Try "${name}" on one input. It calls the app "${app.name}".`,
    spend: {
      ...likely,
      estimated_usd: isPriced ? appCalls * (app.maxCostUsd ?? 0) + (likely.estimated_usd ?? 0) : null,
      // Each call may be tried twice.
      budget: { calls: 2 * (appCalls + step.likelyCalls().length) },
    },
  };
}

function proposalFor({ name, model, tools }: RunConfig, step: OutputStep): Proposal {
  const worst = step.worstCase();
  const mayCall = tools.length > 0 ? ` It may call ${tools.map((tool) => tool.name).join(", ")}.` : "";
  return {
    summary: `Try "${name}"${model ? ` (${model})` : ""} on one input.${mayCall}`,
    spend: {
      ...likelySpend(step),
      // Twice the worst case leaves room for the second try after a call that was cut off.
      budget: worst.usd ? { usd: Math.ceil(worst.usd * 200) / 100 } : { tokens: 2 * worst.tokens },
    },
  };
}

function likelySpend(step: OutputStep) {
  const calls = step.likelyCalls();
  const costs = calls.map(({ model, inputTokens, outputTokens }) => model.estimateUsd(inputTokens, outputTokens));
  return {
    items: 1,
    estimated_usd: costs.every((cost) => cost !== null) ? sum(costs) : null,
    estimated_tokens: sum(calls.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens)),
  };
}
