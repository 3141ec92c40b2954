import { invalid } from "../../core/errors.ts";
import type { NewEval } from "../../core/evals/evals.ts";
import { describeLimits } from "../../core/evals/figures.ts";
import { limitsOf, type NewScore, scoreKey } from "../../core/evals/scores.ts";
import type { CheckKind } from "../../core/judges/checks/define.ts";
import { CHECKS } from "../../core/judges/checks/index.ts";
import { scorerName } from "../../core/judges/code.ts";
import { type JudgeSpec, judgeKind } from "../../core/judges/index.ts";
import { DEFAULT_SCORE, type NamedJudge, panelOf, usualScore } from "../../core/judges/panel.ts";
import type { SingleJudge } from "../../core/judges/single.ts";
import { namesColumn, parseTemplate, variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import { locateFunction } from "../../programs/locate.ts";
import { note } from "../terminal.ts";
import { addressOf } from "./candidates.ts";
import type { Dataset } from "./dataset.ts";
import type { EvalFlags } from "./flags.ts";
import { type BareJudge, withOptions } from "./judge-options.ts";

/** The eval that the flags describe: a score for each judge, in the order in which their flags first appear. */
export function evalOf(
  flags: EvalFlags,
  dataset: Dataset,
): Pick<NewEval, "name"> & { scores: NewScore[]; judge: JudgeSpec } {
  const bare = bareJudges(flags, dataset);
  const isAlone = bare.length === 1;
  const named = bare.map((each, index) => ({ ...each, name: nameOf(each, index, bare) }));
  const members = withOptions(named, flags).map(({ name, judge }): NamedJudge => {
    // A rubric's model is asked the same beside other judges as alone, so its stored verdicts are reused.
    const asked_as = !isAlone && "model" in judge && judge.model ? usualScore(judge).name : undefined;
    return { name, judge, asked_as };
  });
  if (members.some(({ judge }) => needsExpected(judge))) requireExpected(flags, dataset);
  const { scores, judge } = panelOf(members);
  const scaled = withScales(scores, flags);
  checkMinScore(scaled, flags);
  const usualName = flags.rubric ? "Rubric" : scores[0]?.name === DEFAULT_SCORE ? "Accuracy" : scores[0]?.name;
  return { name: (isAlone && usualName) || "Scores", scores: scaled, judge };
}

function bareJudges(flags: EvalFlags, dataset: Dataset): BareJudge[] {
  const { schema, mapping } = dataset;
  const given = Object.keys(flags).filter(
    (flag) => flag === "judge" || flag === "rubric" || flag === "scorer" || flag === "prefer",
  );
  const isSchemaAlone = schema && given.length === 0 && mapping.expected === null;
  if (schema && flags.output && !isSchemaAlone) {
    throw invalid("With --output, --schema is the judge. Leave out --expected and the other judges, or --schema.");
  }
  if (flags.gEval && !flags.rubric) throw invalid("--g-eval weights the verdicts of a rubric. Give one with --rubric.");
  if (flags.embeddingModel && !flags.judge?.includes("embedding_similarity")) {
    throw invalid("--embedding-model is for --judge embedding_similarity. Add that, or leave it out.");
  }
  if (isSchemaAlone) return [{ name: "json_schema", judge: { type: "json_schema", schema } }];

  const model = flags.judgeModel ?? flags.model?.[0];
  const judging = model ? { model, base_url: addressOf(model, flags) } : undefined;
  function requireModel(flag: string) {
    if (judging) return judging;
    throw invalid(`${flag} needs a model to judge with. Name one with --judge-model.`);
  }
  function builtIn(type: string): BareJudge {
    // The command scores such rows by their other checks, and then ends as incomplete.
    const partly = dataset.droppedChecks.length > 0 && { ignore_unsupported: true };
    if (type === "item_checks") return { name: type, judge: { type, ...judging, ...partly } };
    if (type === "embedding_similarity") return { name: type, judge: { type, ...embedderOf(flags) } };
    const needsModel = "model" in judgeKind(type).schema.shape;
    return { name: type, judge: { type, ...(needsModel && requireModel(`--judge ${type}`)) } };
  }
  function rubric(text: string, flag = "--rubric"): BareJudge {
    const options = { rubric: rubricFor(text, dataset), reference: Boolean(flags.expected) };
    return { name: "rubric", judge: { type: flags.gEval ? "g_eval" : "llm", ...options, ...requireModel(flag) } };
  }
  function prefer(text: string): BareJudge {
    return { name: "win_rate", judge: { ...rubric(text, "--prefer").judge, type: "pairwise" } };
  }
  function scorer(reference: string): BareJudge {
    const program = locateFunction(reference, process.cwd(), process.env);
    return { name: scorerName(program), judge: { type: "code", program } };
  }

  const byAnswers = dataset.answersAreCalls ? "tool_calls" : "exact";
  if (given.length === 0) return [builtIn(dataset.hasChecks && !flags.expected ? "item_checks" : byAnswers)];
  const byFlag = { judge: builtIn, rubric, scorer, prefer };
  return given.flatMap((flag) => [...new Set([flags[flag] ?? []].flat())].map((text) => byFlag[flag](text)));
}

/** The model that is judged can't stand in, as it does for a rubric. */
function embedderOf(flags: EvalFlags): { model: string; base_url: string | undefined } {
  const model = flags.embeddingModel ?? flags.judgeModel;
  if (model) return { model, base_url: addressOf(model, flags) };
  throw invalid("--judge embedding_similarity needs an --embedding-model, such as openai/text-embedding-3-small.");
}

/** Judges that would share a name are numbered, as `rubric_1` and `rubric_2`. */
function nameOf({ name, judge }: BareJudge, index: number, all: BareJudge[]): string {
  if (all.length === 1 && judge.type !== "code") return judgeKind(judge.type).usualScore?.name ?? DEFAULT_SCORE;
  const namesakes = all.flatMap((other, at) => (scoreKey(other.name) === scoreKey(name) ? at : []));
  return namesakes.length > 1 ? `${name}_${namesakes.indexOf(index) + 1}` : name;
}

function needsExpected(judge: SingleJudge): boolean {
  const checks: readonly CheckKind[] = CHECKS;
  const check = checks.find((kind) => kind === judgeKind(judge.type));
  return judgeKind(judge.type).needsExpected || (check !== undefined && check.problemWith(judge, null) !== null);
}

function withScales(scores: NewScore[], { range = [], lowerIsBetter = [], passAt = [] }: EvalFlags): NewScore[] {
  const scaled = [...scores];
  for (const { name, ...change } of [...range, ...lowerIsBetter, ...passAt]) {
    const index = scaled.findIndex(
      (score) => score.name === name || (scoreKey(name) && scoreKey(score.name) === scoreKey(name)),
    );
    const score = scaled[index];
    if (!score)
      throw invalid(`There is no score "${name}". The scores are: ${scores.map((it) => it.name).join(", ")}.`);
    const asNumber = score.type === "number" ? score : { ...score, type: "number" as const, min: 0, max: 1 };
    scaled[index] = { ...asNumber, ...("min" in change && { format: undefined, pass_at: undefined }), ...change };
  }
  return scaled;
}

function checkMinScore([first]: NewScore[], { minScore }: EvalFlags): void {
  if (!first || minScore === undefined) return;
  if (first.better === "lower") {
    throw invalid(
      `--min-score holds for the first score, and a lower "${first.name}" is better. Put another judge first, or use a suite's \`max\` gate.`,
    );
  }
  const [min, max] = limitsOf(first);
  if (minScore < min || minScore > max)
    throw invalid(`--min-score is for "${first.name}". Expected a number ${describeLimits(first)}.`);
}

function requireExpected({ expected, output }: EvalFlags, { mapping, lastTurns, file, columns }: Dataset): void {
  if (mapping.expected !== null) {
    if (!expected)
      note(`The right answer is taken from the column ${mapping.expected}. To choose another, use --expected.`);
    return;
  }
  if (lastTurns === "expected") return;
  throw invalid(
    lastTurns === "output" && !output
      ? `The chats of ${file} are rated, so their last turns are logged outputs, and may be wrong. Judge with --rubric, or name a column of right answers with --expected.`
      : `Name the column with the right answer with --expected. The columns of ${file} are: ${columns.join(", ")}.`,
  );
}

/** An item doesn't know which columns its expected output and its text came from, so those go by their roles. */
export function rubricFor(rubric: string, { columns, mapping }: Pick<Dataset, "columns" | "mapping">): string {
  const isText = mapping.input_as === "auto" && mapping.input.length === 1;
  const roles = Object.entries({ expected: mapping.expected, [WHOLE_INPUT]: isText ? mapping.input[0] : null }).filter(
    // A column that has the role's name would be filled in instead.
    ([role]) => !columns.some((column) => namesColumn(role, column)),
  );
  return parseTemplate(rubric)
    .map((part) => {
      if (typeof part === "string") return variablesIn(part).length > 0 ? `\\${part}` : part;
      const role = roles.find(([, column]) => column && namesColumn(part.variable, column));
      return `{{${role?.[0] ?? part.variable}}}`;
    })
    .join("");
}
