import { invalid } from "../core/errors.ts";
import type { Eval } from "../core/evals/evals.ts";
import { findScore } from "../core/evals/scores.ts";
import { formatList } from "../core/format.ts";
import { isCustom, type ModelRef } from "../core/models/model.ts";
import { type OptimisationRequest, reflects, savesCost, type Texts } from "../core/optimiser/request.ts";
import { parseTemplate } from "../core/workspace/template.ts";
import { checkMargin } from "../evals/results/compare.ts";
import type { Services } from "../evals/services.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import type { Db } from "../storage/store.ts";
import { baseUrlOf } from "../workspace/base-url.ts";
import type { StoredRunConfig } from "../workspace/index.ts";
import type { Plan } from "./params.ts";
import { rubricJudgeOf } from "./subjects/rubric.ts";
import { textsOf } from "./subjects/run-config.ts";

/** Fills in a request's defaults, and refuses one that makes no sense. */
export async function planOf(services: Services, db: Db, request: OptimisationRequest, caller: Caller): Promise<Plan> {
  const { catalog } = services;
  const { goal, max_calls, rules, keep, max_words, max_examples, seed, margin, fresh } = request;
  const evaluation = await catalog.getEval(db, request.eval_id);
  const judge = await catalog.judgeOf(db, evaluation, request.eval_config_id);
  refuseStrayOptions(request, evaluation);

  const rubric = goal === "rubric" ? rubricJudgeOf(evaluation, judge).member : null;
  const baseline = rubric ? null : await baselineOf(services, db, evaluation, request.run_config_id);
  const texts = baseline ? await textsOf(services, db, baseline) : { rubric: rubric?.rubric ?? "" };
  const parts = goal === "cheaper_model" ? [] : partsOf(request, texts, baseline);
  const missing = keep.find((passage) => !parts.some((part) => texts[part]?.includes(passage)));
  if (missing)
    throw invalid(
      `The text to improve does not have the passage ${JSON.stringify(missing)}, so it can't be kept. Copy it exactly.`,
    );

  const own = rubric ?? (baseline?.target.kind === "model" ? baseline.target : null);
  return {
    ...{ goal, max_calls, rules, keep, max_words, max_examples, seed, margin, fresh, parts },
    task_id: evaluation.task_id,
    eval_id: evaluation.id,
    eval_config_id: judge.id,
    run_config_id: baseline?.id ?? null,
    guards: guardsOf(request, evaluation),
    seeds: await seedsOf(services, db, request, { task_id: evaluation.task_id, parts, texts }),
    models: goal === "cheaper_model" ? await cheaperModels(services, request.models ?? [], own) : [],
    reflection: reflects(goal) ? await reflectionOf(services, request, own, caller) : null,
    author: authorOf(caller),
  };
}

function refuseStrayOptions({ goal, margin, models, seeds, guards }: OptimisationRequest, evaluation: Eval): void {
  if (savesCost(goal) && margin === undefined) {
    throw invalid(
      `The goal ${goal} needs a margin: how much lower a score still counts as being as good, such as 0.03 for three points.`,
    );
  }
  if (!savesCost(goal) && margin !== undefined)
    throw invalid("A margin is only for the goals cheaper_model and shorter_prompt. Leave it out.");
  if ((goal === "cheaper_model") !== (models !== undefined)) {
    throw invalid(
      models
        ? "Other models are tried only with the goal cheaper_model."
        : "The goal cheaper_model needs the models to try.",
    );
  }
  if (seeds.length > 0 && !reflects(goal)) throw invalid(`The goal ${goal} rewrites no text, so it takes no seeds.`);
  if (guards.length > 0 && goal === "rubric")
    throw invalid("A rubric has one score, its agreement with the ratings. Leave out the guards.");
  const [score] = evaluation.scores;
  if (score) checkMargin({ score }, margin);
  if (goal !== "rubric" && evaluation.filter.tags.length > 0) {
    throw invalid(
      `The eval "${evaluation.name}" has a tag filter, and a look at test must cover all of it. Optimise with an eval that has none.`,
    );
  }
}

async function baselineOf(
  { workspace }: Services,
  db: Db,
  { task_id }: Eval,
  named?: string,
): Promise<StoredRunConfig> {
  const task = await workspace.tasks.get(db, task_id);
  const id = named ?? task.default_run_config_id;
  if (id !== null) return workspace.runConfigs.get(db, id, task_id);
  const [only, other] = (await workspace.runConfigs.list(db, task_id)).filter(({ kind }) => kind !== "logged");
  if (only && !other) return only;
  throw invalid(`The task "${task.name}" has no default run config. Name the one to improve in run_config_id.`);
}

function partsOf({ goal, parts }: OptimisationRequest, texts: Texts, baseline: StoredRunConfig | null): string[] {
  const known = Object.keys(texts);
  if (known.length === 0) {
    throw invalid(`"${baseline?.name}" has no named prompt, so there is no text to change. Give the app its prompts.`);
  }
  const unknown = parts?.find((part) => !known.includes(part));
  if (unknown !== undefined)
    throw invalid(
      `There is no text named "${unknown}" to change. There ${known.length > 1 ? "are" : "is"}: ${known.join(", ")}.`,
    );
  const hasWords = parseTemplate(texts.template ?? "").some((part) => typeof part === "string" && /\p{L}/u.test(part));
  const ofModel = texts.system || !hasWords || goal === "examples" ? "system" : "template";
  const chosen = parts ? [...new Set(parts)] : baseline?.kind === "model" ? [ofModel] : known;
  if (goal === "examples" && chosen.length > 1) {
    throw invalid(
      `Examples go at the end of one text. Name ${formatList(chosen.map((part) => `"${part}"`)).replace(" and ", " or ")} as the part.`,
    );
  }
  const empty = goal === "shorter_prompt" && chosen.find((part) => !texts[part]);
  if (empty) throw invalid(`The text "${empty}" is empty, so it can't be shortened.`);
  return chosen;
}

function guardsOf({ guards }: OptimisationRequest, { name, scores }: Eval): Plan["guards"] {
  const others = scores.slice(1);
  return guards.map(({ score, margin }) => {
    const found = findScore(others, score);
    if (found) return { score: found.key, margin };
    const wayOut =
      others.length > 0 ? `Its others are: ${others.map((it) => it.name).join(", ")}.` : "It has no other.";
    throw invalid(
      `The eval "${name}" optimises its first score, and has no other named "${score}" to guard. ${wayOut}`,
    );
  });
}

async function seedsOf(
  services: Services,
  db: Db,
  { seeds }: OptimisationRequest,
  baseline: { task_id: string; parts: string[]; texts: Texts },
): Promise<Plan["seeds"]> {
  const planned: Plan["seeds"] = [];
  for (const { run_config_id, texts, reason } of seeds) {
    const config = run_config_id && (await services.workspace.runConfigs.get(db, run_config_id, baseline.task_id));
    if (Boolean(config) === (texts !== undefined)) throw invalid("A seed needs either run_config_id or texts.");
    const given = Object.entries(config ? await textsOf(services, db, config) : (texts ?? {}));
    const changed = given.filter(([part, text]) => text !== baseline.texts[part]);
    const [stray] = changed.find(([part]) => !baseline.parts.includes(part)) ?? [];
    if (stray)
      throw invalid(`A seed changes "${stray}", which is not among the parts to change: ${baseline.parts.join(", ")}.`);
    planned.push({ texts: Object.fromEntries(changed), reason: reason ?? (config ? `From "${config.name}".` : "") });
  }
  return planned;
}

/** The cheapest first where all prices are known, and otherwise in the order given. */
async function cheaperModels({ models }: Services, names: string[], own: ModelRef | null): Promise<string[]> {
  if (!own) throw invalid("An app chooses its own models. Compare its versions with an eval instead.");
  const priceOf = async (model: string): Promise<number | null> => {
    const info = await models.describe({ model, base_url: isCustom(model) ? own.base_url : null }, { keyless: true });
    return info.estimateUsd(3000, 1000);
  };
  const limit = await priceOf(own.model);
  const others = [...new Set(names)].filter((model) => model !== own.model);
  const priced = await Promise.all(others.map(async (model) => ({ model, price: await priceOf(model) })));
  const cheaper = priced.filter(({ price }) => price === null || limit === null || price < limit);
  if (cheaper.length === 0) throw invalid(`None of these models is cheaper than ${own.model}. Name one that is.`);
  if (cheaper.every(({ price }) => price !== null)) cheaper.sort((a, b) => (a.price ?? 0) - (b.price ?? 0));
  return cheaper.map(({ model }) => model);
}

async function reflectionOf(
  { models }: Services,
  { reflection_model, reflection_base_url, reflection_parameters: parameters }: OptimisationRequest,
  own: ModelRef | null,
  caller: Caller,
): Promise<Plan["reflection"]> {
  const { assistant_model } = await models.settings();
  const model = reflection_model ?? assistant_model ?? own?.model;
  if (!model) throw invalid("Name a model to write the candidates: reflection_model, or --reflection-model.");
  const inherited = model === assistant_model ? null : (own?.base_url ?? null);
  return { model, base_url: baseUrlOf(model, reflection_base_url, inherited, caller), parameters };
}
