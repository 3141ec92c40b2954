import { basename } from "node:path";
import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import type { Optimisation } from "../../core/optimiser/optimisation.ts";
import { placeOf, type TextOrFile } from "../../core/suites/texts.ts";
import { dataDirOf } from "../data-folder.ts";
import type { PromptFlags } from "../eval/flags.ts";
import { applySuite } from "../suite/apply.ts";
import { findSuites } from "../suite/find.ts";
import { readRequest, withHost } from "../suite/hosted.ts";
import { loadSuite } from "../suite/load.ts";
import { lockSuite } from "../suite/lock.ts";
import { type LoadedSuite, NO_FILE, pathIn, shownPath } from "../suite/source.ts";
import { targetNames } from "../suite/targets.ts";
import { writePrompts } from "../suite/write-prompts.ts";
import type { OptimizeFlags } from "./flags.ts";
import type { Source } from "./source.ts";

export const isSuite = (path: string): boolean => /\.(ya?ml|[cm]?[jt]sx?)$/i.test(path);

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
export async function sourceFromSuite(
  file: string | undefined,
  prompts: PromptFlags,
  flags: OptimizeFlags,
): Promise<Source> {
  const { source, host } = flags.fromLibrary ? await readRequest() : { source: await findSuite(file), host: undefined };
  const path = shownPath(source.path);
  if (prompts.system.length + prompts.prompt.length > 0 || DEFINED_BY_SUITE.some((flag) => flag in flags)) {
    throw invalid(`${path} is a suite, which names its own data, targets and judges. Leave out the flags for those.`);
  }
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
  const request = { budget, concurrency, models: flags.goal === "cheaper_model" ? models : undefined };
  const canEdit = flags.goal !== "rubric" && source.format !== "promptfoo" && basename(source.path) !== NO_FILE;

  async function writeInPlace(client: Client, { best }: Optimisation): Promise<string[]> {
    // Read again, since it may have been edited during the search.
    const now = await loadSuite(source.path);
    const { changes } = await writePrompts(client, now, best.run_config_id ?? "", { target: targetNames(source)[0] });
    return changes.map((change) => shownPath(change.path));
  }

  return {
    files: filesOf(source, flags),
    writeInPlace: canEdit ? writeInPlace : undefined,
    async withStored(client, use) {
      const dataDir = dataDirOf(flags);
      const unlock = await lockSuite(dataDir, source, new AbortController().signal);
      return withHost(dataDir, source, host, async (hosted) =>
        use({ applied: await applySuite(client, hosted, { store_only: true }), request }),
      ).finally(unlock);
    },
  };
}

async function findSuite(file: string | undefined): Promise<LoadedSuite> {
  const [only = "", ...others] = file === undefined ? await findSuites([]) : [file];
  if (others.length > 0) throw invalid(`Name the suite to optimise: ${[only, ...others].join(", ")}.`);
  return loadSuite(only);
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
