import { basename } from "node:path";
import { invalid } from "../../core/errors.ts";
import { parseHeader } from "../../core/models/headers.ts";
import { HttpProgram } from "../../core/programs/http.ts";
import { describeProgram, type FunctionProgram, splitReference } from "../../core/programs/program.ts";
import { type AppDefinition, AppPromptName, type AppPrompts } from "../../core/workspace/apps.ts";
import { locateFunction } from "../../programs/locate.ts";
import type { TargetFlags } from "../target-flags.ts";
import { readText } from "../text-file.ts";

const LONGEST_NAME = 200;

interface AppCandidate {
  name: string;
  app: AppDefinition;
  prompts: AppPrompts;
}

/** One text for each named prompt. `labels` are the files of those that have rivals. */
interface PromptSet {
  prompts: AppPrompts;
  labels: string[];
}

/** An address, or `FILE[:NAME]` as it was written in `folder`. */
export function programOf(reference: string, folder: string): HttpProgram | FunctionProgram {
  const isAddress = /^https?:\/\//i.test(reference);
  if (!isAddress && splitReference(reference)) return locateFunction(reference, folder, process.env);
  const { data, error } = HttpProgram.safeParse({ type: "http", url: reference });
  if (data) return data;
  throw invalid(
    isAddress
      ? `The app's address can't be used. ${error.issues[0]?.message}.`
      : `${reference} is not an app. Give an address that starts with http, or FILE[:NAME] with a .ts, .js, .mjs or .py file.`,
  );
}

/** Every `--target` with every set of prompts, the baseline first. */
export async function appCandidatesOf(flags: TargetFlags): Promise<AppCandidate[]> {
  const { target: references = [], targetVersion: versions = [], targetTimeout: timeout_seconds } = flags;
  if (references.length === 0 && Object.keys(flags).some((flag) => /^target[A-Z]/.test(flag))) {
    throw invalid("The flags that start with --target- describe your app. Name it with --target.");
  }
  if (versions.length > 1 && versions.length !== references.length) {
    throw invalid("Give --target-version once, or once for each --target.");
  }
  const programs = references.map((reference) => programOf(reference, process.cwd()));
  const headers = headersOf(flags.targetHeader);
  if (headers && !programs.some(({ type }) => type === "http")) {
    throw invalid("--target-header is for an endpoint. A function reads its keys from the environment.");
  }
  const sets = await promptSetsOf(flags.targetPrompt ?? []);
  const names = programs.map(describeProgram);

  return programs.flatMap((program, index) => {
    const version = versions[index] ?? versions[0];
    const app = {
      program: { ...program, timeout_seconds, ...(program.type === "http" && { headers }) },
      version,
      max_cost_usd: flags.targetMaxCost,
      prompts: sets[0]?.prompts,
    };
    // Two files of one name are told apart by their paths. An address's query may hold a key.
    const isShared = names.filter((name) => name === names[index]).length > 1;
    const name = isShared && program.type === "function" ? references[index] : names[index];
    return sets.map(({ prompts, labels }) => ({
      name: [name, version, ...labels].filter(Boolean).join(", ").slice(0, LONGEST_NAME),
      app,
      prompts,
    }));
  });
}

function headersOf(given: string[] | undefined): Record<string, string> | undefined {
  const headers = given?.map((text) => {
    const header = parseHeader(text);
    if (!header) throw invalid('--target-header takes "Name: value", in Latin letters.');
    return [header.name, header.value];
  });
  return headers && Object.fromEntries(headers);
}

async function promptSetsOf(given: string[]): Promise<PromptSet[]> {
  const filesOf = new Map<string, string[]>();
  for (const text of given) {
    const [, name = "", path] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!path || !AppPromptName.safeParse(name).success) {
      throw invalid("--target-prompt takes NAME=PATH, such as answer=prompts/answer.md.");
    }
    filesOf.set(name, [...(filesOf.get(name) ?? []), path]);
  }
  let sets: PromptSet[] = [{ prompts: {}, labels: [] }];
  for (const [name, paths] of filesOf) {
    const files = await Promise.all(paths.map(async (path) => ({ path, text: await readText("prompt", path) })));
    sets = sets.flatMap(({ prompts, labels }) =>
      files.map(({ path, text }) => ({
        prompts: { ...prompts, [name]: text },
        labels: files.length > 1 ? [...labels, basename(path)] : labels,
      })),
    );
  }
  return sets;
}
