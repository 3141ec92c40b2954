import { basename, dirname, relative, resolve } from "node:path";
import type { z } from "zod";
import { ApiError } from "../../core/client.ts";
import { invalid, UserError } from "../../core/errors.ts";
import { createNamer } from "../../core/namer.ts";
import { SuiteFile } from "../../core/suites/suite-file.ts";
import { describeProblems, fieldProblems } from "../../core/validation.ts";

/** The keys that lead to a value of a suite, such as `["targets", 0, "model"]`. */
export type KeyPath = readonly PropertyKey[];

/** A suite as it was read, before it is checked. */
export interface SuiteSource {
  /** Its file, in full. The suite's paths are relative to this. */
  path: string;
  format: "yaml" | "code" | "promptfoo";
  value: unknown;
  /** The line of a value, or of the nearest one around it. */
  lineOf?(keys: KeyPath): number | undefined;
  /** What the file asks for and can't be run, a sentence each. Any makes the run incomplete. */
  unsupported?: string[];
  /** Other files that were read to make it, for `--watch`. */
  files?: string[];
}

export interface LoadedSuite extends Omit<SuiteSource, "value"> {
  suite: SuiteFile;
  /** Grows as the files that the suite names are read. */
  files: string[];
}

/** Stands for the file of a suite that a library passes as an object. */
export const NO_FILE = "evaluate()";

export const shownPath = (path: string): string => relative(process.cwd(), path) || path;

/** A refusal that has its place already. */
class Mistake extends UserError {}

/** "whetstone.yaml:12: …", which editors and terminals make a link of. */
export function mistakeAt(source: Pick<SuiteSource, "path" | "lineOf">, keys: KeyPath, message: string): UserError {
  const line = source.lineOf?.(keys);
  return new Mistake("invalid_request", `${shownPath(source.path)}${line ? `:${line}` : ""}: ${message}`);
}

const MISTAKES_SHOWN = 5;

export function parseSuite({ value, ...source }: SuiteSource): LoadedSuite {
  const { data: suite, error } = SuiteFile.safeParse(value);
  if (suite) return { ...source, suite, files: [...(source.files ?? [])] };
  const mistakes = error.issues.flatMap(narrow).map((issue) => {
    const keys = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const problem = describeProblems(fieldProblems({ issues: [issue] }), (path) => path || "The suite");
    return mistakeAt(source, keys, problem).message;
  });
  throw invalid(mistakes.slice(0, MISTAKES_SHOWN).join("\n"));
}

type Issue = z.core.$ZodIssue;

/** The issues of the branch of a union that the value comes closest to, since that is the one that was meant. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const [closest] = issue.errors.toSorted((a, b) => distance(a) - distance(b));
  if (!closest || distance(closest) >= WRONG_TYPE) return [issue];
  return closest.flatMap((inner) => narrow({ ...inner, path: [...issue.path, ...inner.path] }));
}

const WRONG_TYPE = 1000;

function distance(issues: Issue[]): number {
  const costOf = (issue: Issue): number => {
    if (issue.code === "invalid_type" && issue.path.length === 0) return WRONG_TYPE;
    if (issue.path.length > 1) return 0;
    if (issue.code === "unrecognized_keys" && issue.path.length === 0) return 2 * issue.keys.length;
    return issue.message === "Is required." ? 3 : 1;
  };
  return issues.reduce((total, issue) => total + costOf(issue), 0);
}

/** Gives a refusal of `work` the file and the line of the value that it is about. */
export async function at<T>(source: LoadedSuite, keys: KeyPath, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const isRefusal = (error instanceof UserError || error instanceof ApiError) && error.status < 500;
    throw isRefusal && !(error instanceof Mistake) ? mistakeAt(source, keys, error.message) : error;
  }
}

export const pathIn = ({ path }: LoadedSuite, file: string): string => resolve(dirname(path), file);

/** A file with a name that every project gives it goes by its folder's. */
export function suiteName({ suite, path }: LoadedSuite): string {
  const own = basename(path).replace(/(\.eval)?\.\w+$|\(\)$/i, "");
  return (
    suite.name ?? ((["whetstone", "promptfooconfig"].includes(own) && basename(dirname(path))) || own).slice(0, 200)
  );
}

/** Each entry's own name, or else its usual one, with a number where that is taken. */
export function uniqueNames(
  source: LoadedSuite,
  list: "targets" | "judges",
  entries: Array<{ name: string | undefined; usual: string }>,
): string[] {
  const taken = new Set<string>();
  for (const [index, { name }] of entries.entries()) {
    if (name === undefined) continue;
    if (taken.has(name.toLowerCase()))
      throw mistakeAt(source, [list, index], `Two ${list} are named "${name}". Rename one.`);
    taken.add(name.toLowerCase());
  }
  const unique = createNamer(taken, (name, number) => `${name} ${number}`);
  return entries.map(({ name, usual }) => name ?? unique(usual.slice(0, 190)));
}
