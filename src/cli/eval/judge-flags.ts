import { type Command, InvalidArgumentError, Option } from "commander";
import type { NewScore } from "../../core/evals/scores.ts";
import { JUDGE_TYPES } from "../../core/judges/index.ts";
import { expectedAsOption, numberFlag, repeated } from "../flags.ts";

/** The judges that need no flag of their own, as `--schema`, `--rubric`, `--prefer` and `--scorer` are. */
const JUDGES = JUDGE_TYPES.filter(
  (type) => !["json_schema", "llm", "g_eval", "pairwise", "code", "imported", "panel"].includes(type),
);

export interface JudgeFlags {
  judge?: typeof JUDGES;
  rubric?: string[];
  scorer?: string[];
  prefer?: string;
  extract?: string;
  ignoreCase?: boolean;
  ignorePunctuation?: boolean;
  ignoreCodeFence?: boolean;
  embeddingModel?: string;
  tolerance?: number;
  judgeOption?: string[];
  gEval?: boolean;
  judgeModel?: string;
  /** Each changes the scale of the score that it names. */
  range?: ScaleFlag[];
  passAt?: ScaleFlag[];
  lowerIsBetter?: ScaleFlag[];
}

export type ScaleFlag = Pick<NewScore, "name" | "min" | "max" | "better" | "pass_at">;

function judgeFlag(text: string, earlier: typeof JUDGES = []): typeof JUDGES {
  const type = JUDGES.find((known) => known === text);
  if (!type) throw new InvalidArgumentError(`Allowed choices are ${JUDGES.join(", ")}.`);
  return earlier.includes(type) ? earlier : [...earlier, type];
}

const NUMBER = String.raw`[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?`;

function rangeFlag(text: string, earlier: ScaleFlag[] = []): ScaleFlag[] {
  const [, name, ...ends] = new RegExp(`^(.+)=(${NUMBER})?\\.\\.(${NUMBER})?$`).exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Expected SCORE=MIN..MAX, such as clarity=0..10 or words=0..");
  const [min, max] = ends.map((end) => (end === undefined ? undefined : Number(end)));
  return [...earlier, { name, min, max }];
}

function passAtFlag(text: string, earlier: ScaleFlag[] = []): ScaleFlag[] {
  const [, name, value] = new RegExp(`^(.+)=(${NUMBER})$`).exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Expected SCORE=NUMBER, such as clarity=7.");
  return [...earlier, { name, pass_at: Number(value) }];
}

export const withJudgeFlags = (command: Command): Command =>
  command
    .optionsGroup("How to judge (each judge gives a score, and the first decides verdicts):")
    .option("--expected <column>", "the column with the right answer")
    .addOption(expectedAsOption())
    .option("--group-column <column>", "the column, such as a customer, whose rows share a split and count once")
    .addOption(
      new Option("--judge <name>", "a built-in judge; may repeat (default: exact, or the schema alone)")
        .choices(JUDGES)
        .argParser(judgeFlag),
    )
    .option("--rubric <text>", "a pass/fail LLM judge; may repeat", repeated)
    .option("--scorer <file[:name]>", "a function in TypeScript, JavaScript or Python; may repeat", repeated)
    .option("--prefer <rubric>", "have a model say which output is better, each candidate's or the baseline's")
    .option("--winner-column <column>", "the column that says which of two --output columns a person preferred")
    .option("--extract <regex>", "check the first group of the output's last match")
    .option("--ignore-case", "treat upper and lower case alike")
    .option("--ignore-punctuation", "for exact: overlook punctuation and spacing")
    .option("--ignore-code-fence", "for exact: overlook a code fence around the answer")
    .option("--embedding-model <provider/name>", "the model for embedding_similarity")
    .option("--tolerance <x>", "the largest difference that numeric passes", numberFlag({ min: 0 }))
    .option(
      "--judge-option <[score.]name=value>",
      "any other option, such as negate=true, of one judge or all that have it; may repeat",
      repeated,
    )
    .option("--range <score=min..max>", "make a score a number with this range; an end may be left open", rangeFlag)
    .option(
      "--lower-is-better <score>",
      "for a score such as a count of mistakes",
      (name, earlier: ScaleFlag[] = []) => [...earlier, { name, better: "lower" as const }],
    )
    .option("--pass-at <score=x>", "the worst value of a number that is not a failure", passAtFlag)
    .option("--g-eval", "weight the rubrics' verdicts by their log-probabilities")
    .option("--judge-model <provider/name>", "the judging model (default: the first model)");
