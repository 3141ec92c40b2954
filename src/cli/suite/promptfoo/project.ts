import { existsSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { globSync, isDynamicPattern } from "tinyglobby";
import { parse } from "yaml";
import type { z } from "zod";
import { invalid, messageOf } from "../../../core/errors.ts";
import { isJsonObject } from "../../../core/json.ts";
import { describeProblems, fieldProblems } from "../../../core/validation.ts";

export const FILE_URL = "file://";

/** A config that is being read, with what it has led to so far. */
export interface Project {
  folder: string;
  env: Record<string, string | undefined>;
  /** Every file that has been read or named. */
  files: Set<string>;
  /** What it asks for that can't be run, a sentence each. */
  unsupported: Set<string>;
}

/** The files that a reference such as `file://cases/*.yaml` stands for. */
export function filesAt(project: Project, reference: string): string[] {
  const given = reference.replace(FILE_URL, "");
  const path = resolve(project.folder, given);
  const found = existsSync(path)
    ? [path]
    : isDynamicPattern(given)
      ? globSync(given, { cwd: project.folder, absolute: true }).sort()
      : [];
  if (found.length === 0) throw invalid(`There is no file ${given}. Paths are relative to the config.`);
  for (const file of found) project.files.add(file);
  return found;
}

export const textIn = (file: string): string => new TextDecoder().decode(readFileSync(file));

export const isDataFile = (file: string): boolean => /\.(ya?ml|jsonl?)$/i.test(file);

export function dataIn(project: Project, file: string): unknown {
  try {
    const text = textIn(file);
    if (!/\.jsonl$/i.test(file)) return parse(text, { merge: true });
    return text.split("\n").flatMap((line) => (line.trim() === "" ? [] : [JSON.parse(line)]));
  } catch (error) {
    throw invalid(`${relative(project.folder, file)} can't be read: ${messageOf(error)}`);
  }
}

/** The entries of a list, where a reference to YAML or JSON files stands for the entries in them. */
export const expandDataFiles = (project: Project, entries: unknown[]): unknown[] =>
  entries.flatMap((entry) =>
    typeof entry === "string" && entry.startsWith(FILE_URL) && isDataFile(entry)
      ? filesAt(project, entry).flatMap((file) => dataIn(project, file))
      : [entry],
  );

/** Puts in the place of each `{ $ref: "#/a/b" }` what it points at, in `root` or in another file. */
export function resolveReferences(project: Project, value: unknown, root = value, via: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((each) => resolveReferences(project, each, root, via));
  if (!isJsonObject(value)) return value;
  const { $ref: reference, ...others } = value;
  // A JSON Schema's references are its own.
  if (typeof reference !== "string" || /^#(\/\$defs|$)/.test(reference)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, it]) => [key, resolveReferences(project, it, root, via)]),
    );
  }
  if (via.includes(reference)) throw invalid(`The reference ${reference} leads back to itself.`);
  const [file, pointer = ""] = reference.split("#");
  const document = file ? dataIn(project, filesAt(project, file)[0] ?? "") : root;
  const found = pointer
    .split("/")
    .slice(1)
    .reduce((inner: unknown, key) => Object(inner)[key], document);
  if (found === undefined) return value;
  const resolved = resolveReferences(project, found, document, [...via, reference]);
  return isJsonObject(resolved) ? { ...resolved, ...others } : resolved;
}

export function parseAs<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalid(`In ${what}, ${describeProblems(fieldProblems(error))}`);
  return data;
}

/** Names each field of `given` that is not among `known`. */
export function noteUnknown(project: Project, owner: string, given: object, known: string[]): void {
  for (const key of Object.keys(given)) {
    if (!known.includes(key)) project.unsupported.add(`${owner} \`${key}\` is unsupported, and was left out.`);
  }
}
