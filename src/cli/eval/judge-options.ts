import type { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { scoreKey } from "../../core/evals/scores.ts";
import { formatList } from "../../core/format.ts";
import { type JsonObject, parseJson } from "../../core/json.ts";
import { judgeKind } from "../../core/judges/index.ts";
import { SingleJudge } from "../../core/judges/single.ts";
import { describeProblems, fieldProblems } from "../../core/validation.ts";
import { callParametersOf, maxTokensOf } from "../call-flags.ts";
import type { JudgeFlags } from "./judge-flags.ts";

/** A judge before it has its options. */
export interface BareJudge {
  name: string;
  judge: { type: string } & JsonObject;
}

/** The flag of each option that is not `--judge-NAME`. */
const FLAG_OF: Record<string, string> = {
  extract: "--extract",
  ignore_case: "--ignore-case",
  ignore_punctuation: "--ignore-punctuation",
  ignore_code_fence: "--ignore-code-fence",
  tolerance: "--tolerance",
  extra_headers: "--judge-header",
};

const shapeOf = ({ judge }: BareJudge): Record<string, z.ZodType> => judgeKind(judge.type).schema.shape;
const optionsOf = (bare: BareJudge): string[] => Object.keys(shapeOf(bare)).filter((name) => name !== "type");

/** Gives each option to the judges that have it, and refuses one that none has. */
export function withOptions(judges: BareJudge[], flags: JudgeFlags): Array<{ name: string; judge: SingleJudge }> {
  const { extract, ignoreCase: ignore_case, tolerance, judgeModel: model } = flags;
  const options = {
    extract,
    ignore_case,
    ignore_punctuation: flags.ignorePunctuation,
    ignore_code_fence: flags.ignoreCodeFence,
    tolerance,
    model,
    max_tokens: maxTokensOf(flags, "judge"),
    ...callParametersOf(flags, "judge"),
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const [stray] = given.find(([name]) => !judges.some((bare) => name in shapeOf(bare))) ?? [];
  if (stray !== undefined) {
    const flag = FLAG_OF[stray] ?? `--judge-${stray.replaceAll("_", "-")}`;
    const kinds = [...new Set(judges.map(({ judge }) => (judge.type === "json_schema" ? "schema" : judge.type)))];
    throw invalid(
      `${flag} does not apply to the ${formatList(kinds)} judge${kinds.length > 1 ? "s" : ""}. Leave it out, or choose another with --judge.`,
    );
  }
  const others = (flags.judgeOption ?? []).map((option) => parseOption(option, judges));

  return judges.map((bare) => {
    const shape = shapeOf(bare);
    // The value is text where the option takes text, and otherwise JSON.
    const own = others
      .filter(({ takers }) => takers.includes(bare))
      .map(({ name, text }) => [name, shape[name]?.safeParse(text).success ? text : (parseJson(text) ?? text)]);
    const all = [...given.filter(([name]) => name in shape && bare.judge[name] === undefined), ...own];
    const { data, error } = SingleJudge.safeParse({ ...bare.judge, ...Object.fromEntries(all) });
    if (data) return { name: bare.name, judge: data };
    throw invalid(describeProblems(fieldProblems(error), (name) => `The ${bare.judge.type} judge's option ${name}`));
  });
}

function parseOption(option: string, judges: BareJudge[]): { name: string; text: string; takers: BareJudge[] } {
  const [, score, name = "", text = ""] = /^(?:([^=]+)\.)?(\w+)=(.*)$/s.exec(option) ?? [];
  const meant = judges.filter(
    (bare) => score === undefined || [bare.name, bare.judge.type].map(scoreKey).includes(scoreKey(score)),
  );
  if (meant.length === 0) {
    throw invalid(
      `--judge-option names the score "${score}". The scores are: ${judges.map((bare) => bare.name).join(", ")}.`,
    );
  }
  const takers = meant.filter((bare) => optionsOf(bare).includes(name));
  if (takers.length > 0) return { name, text, takers };
  const whose = meant.length > 1 ? "These judges'" : "This judge's";
  throw invalid(
    `--judge-option takes NAME=VALUE. ${whose} options are: ${[...new Set(meant.flatMap(optionsOf))].join(", ")}.`,
  );
}
