import { invalid } from "../../core/errors.ts";
import { placeOf, type TextOrFile } from "../../core/suites/texts.ts";
import type { PromptFlags } from "../eval/flags.ts";
import { applySuite } from "../suite/apply.ts";
import { loadSuite } from "../suite/load.ts";
import { type LoadedSuite, pathIn, shownPath } from "../suite/source.ts";
import type { OptimizeFlags } from "./flags.ts";
import type { Source } from "./source.ts";

export const isSuite = (path: string): boolean => /\.(ya?ml|[cm]?[jt]s|py)$/i.test(path);

/** What a suite says for itself. */
const DEFINED_BY_SUITE = [
  "model",
  "target",
  "output",
  "rating",
  "expected",
  "judge",
  "rubric",
  "rubricFile",
  "scorer",
  "prefer",
];

/** The first target is the baseline, and the first judge's score is optimised. Other targets' models are the cheaper ones. */
export async function sourceFromSuite(path: string, prompts: PromptFlags, flags: OptimizeFlags): Promise<Source> {
  if (prompts.system.length + prompts.prompt.length > 0 || DEFINED_BY_SUITE.some((flag) => flag in flags)) {
    throw invalid(`${path} is a suite, which names its own data, targets and judges. Leave out the flags for those.`);
  }
  const source = await loadSuite(path);
  const { targets, budget, concurrency } = source.suite;
  const models = targets.slice(1).flatMap((target) => ("model" in target ? target.model : []));
  if (source.unsupported?.length) {
    throw invalid(
      ["Part of this suite can't be run, so its score can't be optimised:", ...source.unsupported].join("\n"),
    );
  }
  if (flags.goal === "cheaper_model" && models.length === 0) {
    throw invalid(`--goal cheaper_model tries the models of the targets after the first, and ${path} has none.`);
  }
  return {
    files: filesOf(source, flags),
    apply: async (client) => ({
      applied: await applySuite(client, source, { store_only: true }),
      request: { budget, concurrency, models: flags.goal === "cheaper_model" ? models : undefined },
    }),
  };
}

function filesOf(source: LoadedSuite, { goal }: OptimizeFlags): Source["files"] {
  const files = Object.entries(textsOf(source, goal === "rubric")).flatMap(([part, text]) => {
    const place = text === undefined ? {} : placeOf(text);
    return "file" in place && typeof place.file === "string" ? [[part, shownPath(pathIn(source, place.file))]] : [];
  });
  return Object.fromEntries(files);
}

function textsOf({ suite }: LoadedSuite, ofJudge: boolean): Record<string, TextOrFile | undefined> {
  const [[target], [judge] = []] = [suite.targets, suite.judges];
  if (ofJudge) return judge && "rubric" in judge ? { rubric: judge.rubric } : {};
  if (target && "model" in target) return { system: target.system, template: target.prompt };
  return (target && "app" in target && target.prompts) || {};
}
