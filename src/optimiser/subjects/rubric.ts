import { invalid } from "../../core/errors.ts";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import { isBounded, merit, type Score } from "../../core/evals/scores.ts";
import { type JudgeSpec, judgeModels } from "../../core/judges/index.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import type { Split } from "../../core/schemas.ts";
import { average } from "../../core/statistics/evidence.ts";
import { inputText } from "../../core/workspace/template.ts";
import { enterResults, nextLook } from "../../evals/honesty/ledger.ts";
import { mergeVerdicts, prepareJudges } from "../../evals/judges/index.ts";
import { consensusOn } from "../../evals/ratings/consensus.ts";
import { noteOn } from "../../evals/results/note.ts";
import { storeCalibrationCells, toCalibrationCell } from "../../evals/run/calibration-job.ts";
import type { Services } from "../../evals/services.ts";
import { loggedTarget } from "../../evals/targets/logged.ts";
import { seesTest } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import type { RatedOutput } from "../../workspace/index.ts";
import { optimiserCaller, type Plan } from "../params.ts";
import { feedbackOf } from "./feedback.ts";
import type { SearchCase, Subject } from "./subject.ts";

/** 1 where the judge gives the person's own score, and 0 where the two are at opposite ends. */
export const AGREEMENT: Score = { key: "agreement", name: "Agreement with the ratings", type: "pass_fail" };

/** The eval's first score, and the judge with a rubric that gives it. */
export function rubricJudgeOf({ scores }: Eval, { name, judge }: EvalConfig) {
  const [score] = scores;
  const member = score && judgeGiving(judge, scores, score);
  if (!score || (member?.type !== "llm" && member?.type !== "g_eval")) {
    throw invalid(`The judge "${name}" has no rubric for the eval's first score. Name an LLM judge in eval_config_id.`);
  }
  if (!isBounded(score)) throw invalid(`"${score.name}" has no range, so it can't be compared with ratings.`);
  return { score, member };
}

/** A judge's rubric, scored by how well its verdicts agree with people's ratings. */
export async function rubricSubject(services: Services, db: Db, plan: Plan): Promise<Subject> {
  const { catalog, workspace } = services;
  const { task_id, eval_id } = plan;
  const caller = optimiserCaller(plan.author);
  const evaluation = await catalog.getEval(db, eval_id);
  const config = await catalog.getEvalConfig(db, plan.eval_config_id);
  const { score, member } = rubricJudgeOf(evaluation, config);

  function withRubric(rubric = member.rubric): JudgeSpec {
    const judge = { ...member, rubric };
    if (config.judge.type !== "panel") return judge;
    return { ...config.judge, judges: config.judge.judges.map((it) => (it.judge === member ? { ...it, judge } : it)) };
  }

  async function ratedIn(db: Db, splits: Split[]): Promise<SearchCase[]> {
    const about = ({ item, rating }: RatedOutput) => ({ id: rating.id, item: { ...item, output: rating.output } });
    const { outputs } = await consensusOn(services, db, { evaluation, score, splits }, about);
    return outputs.map(({ id, item, human, note }) => ({ id, item, repeat: 0, rating: { value: human, note } }));
  }
  // People rate by hand, so their ratings fit in memory.
  let open: Promise<Map<string, SearchCase>> | undefined;
  const openCases = (db: Db) => {
    open ??= ratedIn(db, caller.splits).then((cases) => new Map(cases.map((each) => [each.id, each])));
    return open;
  };

  return {
    name: config.name,
    scores: [AGREEMENT],
    stored: { run_config_id: null, eval_config_id: config.id },
    baseline: { texts: { rubric: member.rubric }, model: null },
    // A verdict that can't be read is asked for again.
    callsPerItem: 2,
    counted: "judges",
    models: judgeModels(member),
    admit: async () => {},

    async *cases(db, split) {
      yield await ratedIn(db, [split]);
    },
    async find(db, ids) {
      const cases = await openCases(db);
      return ids.flatMap((id) => cases.get(id) ?? []);
    },

    /** Which test items have ratings is sealed, so an agent is told what the other splits suggest. */
    async testSize(db, viewer) {
      if (seesTest(viewer)) return (await ratedIn(db, ["test"])).length;
      const itemsIn = (splits: Split[]) => workspace.items.count(db, { task_id, splits });
      const share = (await openCases(db)).size / Math.max(1, await itemsIn(viewer.splits));
      return Math.round(share * (await itemsIn(["test"])));
    },

    async prepare(_db, { texts }, options) {
      const spec = withRubric(texts.rubric);
      const all = await prepareJudges(services, spec, evaluation.scores, { ...options, only: "single" });
      const own = config.judge.type === "panel" ? config.judge.judges.find((it) => it.judge === member) : undefined;
      return { target: loggedTarget(null), judges: all.filter(({ name }) => name === own?.name) };
    },

    scoresOf({ testCase: { rating }, verdicts }) {
      const given = mergeVerdicts(verdicts)?.scores[score.key];
      return given === undefined || !rating ? null : [1 - Math.abs(merit(score, given) - merit(score, rating.value))];
    },

    describe({ testCase: { item, rating }, verdicts }) {
      const verdict = mergeVerdicts(verdicts);
      const inWords = (value = 0): string =>
        score.type !== "pass_fail" ? String(value) : value > 0.5 ? "pass" : "fail";
      const feedback = feedbackOf({
        Input: inputText(item.input),
        "The output that was judged": item.output,
        "The judge's score": inWords(verdict?.scores[score.key]),
        "The judge's reason": verdict?.reason,
        "The right score, from a person": inWords(rating?.value),
        "The person's reason": rating?.note || null,
      });
      return { feedback, example: null };
    },

    previewLook: (db) => nextLook(services, db, task_id),

    async store(tx, { texts }) {
      const judge = withRubric(texts.rubric);
      const { id } = await catalog.createEvalConfig(tx, caller, { eval_id, judge, parent_id: config.id });
      return { run_config_id: null, eval_config_id: id };
    },

    async enterLook(tx, { eval_config_id }) {
      const logged = await workspace.runConfigs.create(tx, { task_id, kind: "logged" }, caller);
      const result = { eval_config_id, run_config_id: logged.id, generation: 0, repeats: 0 };
      const [entry] = await enterResults(services, tx, task_id, [result]);
      if (!entry) throw new Error("The look has no ledger entry");
      return entry.look;
    },

    async storeResults(tx, { eval_config_id }, results) {
      // Only one judge of a panel was run, and a cell holds the verdicts of them all.
      if (config.judge.type === "panel") return;
      const cells = results.map((result) => toCalibrationCell(eval_config_id, result.testCase.id, result));
      await storeCalibrationCells(tx, cells);
    },

    async compare(_db, _winner, { number: look, pairs }) {
      const { decideOn, testItems } = await import("../../evals/results/paired-scores.ts");
      const [before = [], after = []] = (["baseline", "winner"] as const).map((side) =>
        pairs.map((pair) => ({ item: pair, value: pair[side]?.[0] ?? null, failedShare: Number(!pair[side]) })),
      );
      const [[tested, statistics] = []] = decideOn([{ ...testItems(before, after, AGREEMENT), look }], AGREEMENT);
      if (!tested || !statistics) throw new Error("The comparison has no verdict");
      const meanOf = (side: typeof before): number | null => {
        const values = side.flatMap(({ value }) => value ?? []);
        return values.length > 0 ? average(values) : null;
      };
      const note = noteOn(statistics, {
        scale: AGREEMENT,
        split: "test",
        margin: undefined,
        failuresOf: undefined,
        quotesHeldOut: false,
        weakenedByErrors: tested.weakenedByErrors,
        look: { look, planned: true },
        sides: [],
      });
      return async () => ({
        ...statistics,
        look,
        note,
        gain_confirmed: statistics.verdict === "better",
        comparison_id: null,
        baseline_mean: meanOf(before),
        best_mean: meanOf(after),
        baseline_cost_usd: null,
        best_cost_usd: null,
      });
    },
  };
}
