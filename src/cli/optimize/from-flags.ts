import { invalid } from "../../core/errors.ts";
import type { Texts } from "../../core/optimiser/request.ts";
import { type Candidate, candidatesOf } from "../eval/candidates.ts";
import type { PromptFlags } from "../eval/flags.ts";
import { applyFile } from "../eval/run.ts";
import { readText } from "../text-file.ts";
import { checkFile } from "../upload.ts";
import type { OptimizeFlags } from "./flags.ts";
import type { Source } from "./source.ts";

/** The first model with the first prompt is the baseline. Further prompts are seeds, and further models the cheaper ones. */
export async function sourceFromFlags(path: string, prompts: PromptFlags, given: OptimizeFlags): Promise<Source> {
  const flags = given.rubricFile ? { rubric: [await readText("rubric", given.rubricFile)], ...given } : given;
  const all = await candidatesOf(prompts, flags, flags.reflectionModel ? [flags.reflectionModel] : []);
  const [baseline, ...others] = all;
  if (!baseline) throw new Error("The flags name nothing to run");
  const models = flags.model?.slice(1) ?? [];
  checkGoal(flags, models);
  await checkFile(path);
  const seeds = others
    .filter(({ model }) => model === baseline.model)
    .map((seed) => ({ texts: textsOf(seed), reason: seed.name }));

  return {
    files: filesOf(prompts, flags),
    async withStored(client, use) {
      const { applied } = await applyFile(client, path, [baseline], { ...flags, dryRun: false }, { store_only: true });
      return use({
        applied,
        request: { seeds, models: models.length > 0 ? models : undefined },
        async discard() {
          if (applied.imported) await client.call("delete_task", { id: applied.task_id });
        },
      });
    },
  };
}

function checkGoal({ goal, output, rating, rubric, model, target = [] }: OptimizeFlags, otherModels: string[]): void {
  if (goal === "rubric" && (!output || !rating || rubric === undefined)) {
    throw invalid(
      "--goal rubric needs --rubric or --rubric-file, the --output column, and the --rating column with people's ratings.",
    );
  }
  if (goal !== "rubric" && (output || rating)) {
    throw invalid("Logged outputs have no prompt to improve. To fit a judge to their ratings, add --goal rubric.");
  }
  if (target.length + Number(model !== undefined) > 1)
    throw invalid("Optimise one thing at a time: give --model, or one --target.");
  if (goal === "cheaper_model" && otherModels.length === 0) {
    throw invalid("--goal cheaper_model needs --model once for the baseline, and then for each model to try.");
  }
  if (goal !== "cheaper_model" && otherModels.length > 0) {
    throw invalid("Give one --model. To find the cheapest of several, add --goal cheaper_model and --margin.");
  }
}

const textsOf = ({ system, template, prompts }: Candidate): Texts => ({
  ...prompts,
  ...(system && { system }),
  ...(template && { template }),
});

function filesOf({ system: [system], prompt: [template] }: PromptFlags, flags: OptimizeFlags): Source["files"] {
  if (flags.goal === "rubric") return flags.rubricFile === undefined ? {} : { rubric: flags.rubricFile };
  // Where a name is given twice, its first file is the baseline's.
  const named = (flags.targetPrompt ?? []).toReversed().map((text) => text.split(/=(.*)/s, 2));
  return {
    ...Object.fromEntries(named),
    ...(system && "path" in system && { system: system.path }),
    ...(template && "path" in template && { template: template.path }),
  };
}
