import { invalid } from "../../core/errors.ts";
import { findScore, isFailure, merit, type Score } from "../../core/evals/scores.ts";
import { judgeModels, membersOf } from "../../core/judges/index.ts";
import { isCustom } from "../../core/models/model.ts";
import type { Texts } from "../../core/optimiser/request.ts";
import { lookFor } from "../../core/statistics/looks.ts";
import { judgedText, passageText, toolStepsOf } from "../../core/workspace/outputs.ts";
import { DEFAULT_MAX_ROUNDS, DEFAULT_MAX_TOKENS } from "../../core/workspace/run-configs.ts";
import { inputText } from "../../core/workspace/template.ts";
import { storeComparison } from "../../evals/honesty/comparisons.ts";
import { enterResults, enterRun, previewPair } from "../../evals/honesty/ledger.ts";
import { refuseWiderMargin } from "../../evals/honesty/margin.ts";
import { mergeVerdicts, prepareJudges } from "../../evals/judges/index.ts";
import { prepareComparison } from "../../evals/results/compare.ts";
import { viewOf } from "../../evals/results/view.ts";
import { admitApp, admitJudge } from "../../evals/run/access.ts";
import { cellStorer, toCell } from "../../evals/run/cells.ts";
import { openRun } from "../../evals/run/runs.ts";
import type { Services } from "../../evals/services.ts";
import { prepareTarget } from "../../evals/targets/index.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem, StoredRunConfig } from "../../workspace/index.ts";
import { inheritedPassthrough } from "../../workspace/passthrough.ts";
import { optimiserCaller, type Plan } from "../params.ts";
import { feedbackOf } from "./feedback.ts";
import type { SearchCase, Stored, Subject } from "./subject.ts";

const toCase = (item: StoredItem): SearchCase => ({ id: item.id, item, repeat: 0 });

/** By part. A model's `template` is left out where it has none. */
export async function textsOf({ workspace }: Services, db: Db, { name, target }: StoredRunConfig): Promise<Texts> {
  if (target.kind === "app") return workspace.prompts.textsOf(db, target.prompt_ids);
  if (target.kind !== "model") throw invalid(`"${name}" runs no model or app, so it has nothing to optimise.`);
  const { system, template } = await workspace.prompts.get(db, target.prompt_id);
  return { system: system ?? "", ...(template !== null && { template }) };
}

/** A run config's texts or model, scored by the eval's judge. */
export async function runConfigSubject(
  services: Services,
  db: Db,
  plan: Plan & { generation: number },
  baselineId: string,
): Promise<Subject> {
  const { catalog, models, workspace } = services;
  const { task_id, eval_id, eval_config_id, generation, margin } = plan;
  const caller = optimiserCaller(plan.author);
  const evaluation = await catalog.getEval(db, eval_id);
  const { judge } = await catalog.getEvalConfig(db, eval_config_id);
  const config = await workspace.runConfigs.get(db, baselineId);
  const { target } = config;
  const all = await textsOf(services, db, config);
  const [main] = evaluation.scores;
  if (!main) throw new Error("The eval has no score");
  const scores: [Score, ...Score[]] = [
    main,
    ...plan.guards.flatMap(({ score }) => findScore(evaluation.scores, score) ?? []),
  ];
  const hasTools = config.tools.length + config.skills.length + (config.described_tools?.length ?? 0) > 0;
  const rounds = hasTools ? (config.parameters.max_rounds ?? DEFAULT_MAX_ROUNDS) : 1;
  const baseUrlFor = (model: string): string | null => (isCustom(model) ? config.base_url : null);

  /** The baseline on another model, as `store` would derive it. */
  async function withModel(model: string | null): Promise<StoredRunConfig> {
    if (model === null || target.kind !== "model" || model === target.model) return config;
    const { extra_body, extra_headers, ...common } = target.parameters;
    const parameters = {
      ...common,
      ...inheritedPassthrough(model, { model: target.model, extra_body, extra_headers }),
    };
    const ref = { model, base_url: baseUrlFor(model) };
    const { defaultOutputLimit } = (await models.describe(ref, { keyless: true })).abilities(
      parameters.reasoning_effort,
    );
    const default_max_tokens = parameters.max_tokens ? null : defaultOutputLimit(DEFAULT_MAX_TOKENS);
    return { ...config, target: { ...target, ...ref, parameters, default_max_tokens } };
  }

  const resultOf = ({ run_config_id }: Pick<Stored, "run_config_id">) => ({
    eval_config_id,
    run_config_id: run_config_id ?? "",
    generation,
    repeats: 1,
  });
  const stored = { run_config_id: config.id, eval_config_id };

  return {
    name: config.name,
    scores,
    stored,
    baseline: {
      texts: Object.fromEntries(plan.parts.map((part) => [part, all[part] ?? ""])),
      model: plan.goal === "cheaper_model" ? config.model : null,
    },
    callsPerItem: membersOf(judge).some(({ type }) => type === "pairwise") ? 2 * rounds : rounds,
    counted: "target",
    models: [
      ...(target.kind === "model" ? [target] : []),
      ...(config.simulated_user ? [config.simulated_user] : []),
      ...plan.models.map((model) => ({ model, base_url: baseUrlFor(model) })),
      ...judgeModels(judge),
    ],
    async admit(tx, by, grantId) {
      await admitApp(services, tx, config, by, grantId);
      await admitJudge(services, tx, judge, by, grantId);
    },

    async *cases(db, split) {
      for await (const page of workspace.items.pages(db, { task_id, splits: [split] })) yield page.map(toCase);
    },
    find: async (db, ids) => (await workspace.items.getMany(db, ids, caller)).map(toCase),
    testSize: (db) => workspace.items.count(db, { task_id, splits: ["test"] }),

    prepare: async (db, { texts, model }, options) => ({
      judges: await prepareJudges(services, judge, evaluation.scores, { ...options, runId: String(generation) }),
      target: await prepareTarget(services, db, await withModel(model), caller, {
        ...options,
        texts,
        runId: String(generation),
      }),
    }),

    scoresOf({ verdicts }) {
      const given = mergeVerdicts(verdicts)?.scores ?? {};
      const merits = scores.map((score) => merit(score, given[score.key] ?? Number.NaN));
      return merits.some(Number.isNaN) ? null : merits;
    },

    describe({ testCase: { item }, output, verdicts }) {
      const verdict = mergeVerdicts(verdicts);
      const value = verdict?.scores[main.key];
      const calls = output && !output.value.conversation ? toolStepsOf(output.value) : [];
      const passed = value !== undefined && !isFailure(value, main) && !output?.value.flaw;
      const answer = item.expected ?? (passed ? output?.value.text : undefined);
      // An item's own braces must not become a placeholder. How an app reads its prompts is not known.
      const asText = (text: string): string => (target.kind === "model" ? text.replaceAll("{{", "\\{{") : text);
      return {
        feedback: feedbackOf({
          Input: inputText(item.input),
          "Retrieved context": output?.value.context?.map(passageText).join("\n"),
          "Tool calls": calls.map((call) => `${call.name}(${call.arguments}) gave ${call.result}`).join("\n") || null,
          Output: output && judgedText(output.value),
          Problem: output?.value.flaw?.message,
          "Expected output": item.expected,
          "Also accepted": item.also_accepted?.join(" | ") || null,
          [`Score "${main.name}"`]: main.type === "pass_fail" || value === undefined ? null : String(value),
          "The judge's reason": verdict?.reason,
        }),
        example: answer === undefined ? null : { input: asText(inputText(item.input)), output: asText(answer) },
      };
    },

    async previewLook(db) {
      if (caller.actor.kind === "agent") {
        const comparison = { task_id, score: main, margin: margin ?? null, comparisons: [] };
        // This margin is fixed before its candidate exists, so only those that were used on test bind it.
        await refuseWiderMargin(db, comparison, 0);
      }
      return previewPair(services, db, task_id, [resultOf(stored), resultOf({ run_config_id: null })]);
    },

    async store(tx, { texts, model }) {
      const derived = { task_id, parent_id: config.id };
      const name = `${config.name.replace(/, optimised( \(\d+\))?$/, "").slice(0, 180)}, optimised`;
      const prompt = { task_id, parent_id: config.prompt_id, system: texts.system, template: texts.template };
      const change =
        model !== null
          ? { model }
          : target.kind === "app"
            ? { name, prompts: texts }
            : { name, prompt_id: (await workspace.prompts.create(tx, prompt, caller)).id };
      const { id } = await workspace.runConfigs.create(tx, { ...derived, ...change }, caller);
      return { run_config_id: id, eval_config_id };
    },

    async enterLook(tx, winner) {
      const results = [resultOf(stored), resultOf(winner)];
      const [baseline, candidate] = await enterResults(services, tx, task_id, results, config.id);
      if (!baseline || !candidate) throw new Error("The look has no ledger entries");
      for (const result of results) await enterRun(services, tx, task_id, result);
      return lookFor(baseline, candidate).look;
    },

    async storeResults(tx, side, results) {
      const cells = results.map((result) => toCell(result, generation));
      if (cells.length > 0) await cellStorer(await openRun(tx, resultOf(side), generation))(tx, cells);
    },

    async compare(db, winner) {
      const scope = { eval_id, split: "test", sample: null, seed: 0 } as const;
      const runs = [stored, winner].map((side) => ({ ...scope, ...resultOf(side) }));
      const enter = await prepareComparison(services, db, caller, await viewOf(services, db, {}, runs), margin);
      return async (tx) => {
        const { id, comparisons, results } = await storeComparison(tx, (await enter(tx)).comparison);
        const [[pair], [before, after]] = [comparisons, results];
        if (!pair || !before || !after) throw new Error("The comparison lacks a side");
        return {
          ...pair,
          comparison_id: id,
          baseline_mean: before.mean,
          best_mean: after.mean,
          baseline_cost_usd: before.cost_usd,
          best_cost_usd: after.cost_usd,
        };
      };
    },
  };
}
