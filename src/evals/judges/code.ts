import { hash, randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { invalid } from "../../core/errors.ts";
import type { Score } from "../../core/evals/scores.ts";
import { type CodeJudge, scorerRequest, scorerVerdict } from "../../core/judges/code.ts";
import { describeProgram } from "../../core/programs/program.ts";
import type { Platform } from "../../platform/platform.ts";
import { openProgram } from "../../programs/index.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { BlockedError, type Judge } from "../executor/steps.ts";
import { keyOf } from "../targets/model.ts";

/** Null where the file can't be read. */
const hashOf = (file: string): Promise<string | null> =>
  readFile(file).then(
    (bytes) => hash("sha256", bytes).slice(0, 16),
    () => null,
  );

/** A judge never changes, or two run configs could be compared under different code. So it names the code that it means. */
export async function pinCode({ file_hash: _, ...judge }: CodeJudge): Promise<CodeJudge> {
  const { program, version } = judge;
  if (program.type === "command") {
    if (version !== undefined) return judge;
    throw invalid(`Whetstone can't see when ${describeProgram(program)} changes. Give the scorer a version.`);
  }
  const file_hash = await hashOf(program.file);
  if (file_hash === null) throw invalid(`The server can't read a file ${program.file}. Check the scorer's path.`);
  return version === undefined ? { ...judge, file_hash } : judge;
}

/** Why the code is no longer that which the judge was made with; null if it is. */
export async function changeInCode({ program, file_hash }: CodeJudge): Promise<string | null> {
  if (program.type !== "function" || file_hash === undefined) return null;
  const now = await hashOf(program.file);
  if (now === file_hash) return null;
  return now === null
    ? `The scorer's file ${program.file} can't be read. Put it back, or edit the judge.`
    : `${describeProgram(program)} has changed since this judge was made. To score with the new code, edit the judge and save it as a new one.`;
}

/** Runs the user's scorer in a child, which starts at the first score that is not stored. */
export function codeJudge({ env }: Platform, spec: CodeJudge, scores: Score[]): Judge {
  const { program, max_cost_usd } = spec;
  const name = describeProgram(program);
  const version = spec.version ?? spec.file_hash ?? randomUUID();
  const handle = openProgram(program, { env, version });
  const identity = fingerprintOf(["scorer", { ...program, timeout_seconds: undefined }, version, scores]);
  const app = max_cost_usd === undefined ? undefined : { id: `scorer:${name}`, name, maxCostUsd: max_cost_usd };
  const meter = app && { app, billOf: () => ({ costUsd: app.maxCostUsd, usage: null }) };
  let checked: Promise<string | null> | undefined;

  return {
    models: [],
    app,
    problemWith: () => null,
    close: handle.close,
    plan(subject) {
      const request = scorerRequest(subject);
      return {
        type: "external",
        key: keyOf(identity, request),
        likelyCalls: () => [],
        async run({ call, signal }) {
          checked ??= changeInCode(spec);
          const change = await checked;
          if (change) throw new BlockedError(change);
          const returned = await call(name, () => handle.call({ type: "scorer", ...request }, signal), meter);
          return scorerVerdict(returned, scores, name);
        },
      };
    },
  };
}
