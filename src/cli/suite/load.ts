import { resolve } from "node:path";
import { type Document, isPair, isScalar, visit } from "yaml";
import { invalid } from "../../core/errors.ts";
import { checkFile } from "../upload.ts";
import { withVariables } from "./environment.ts";
import { isPromptfooConfig, readPromptfooConfig } from "./promptfoo/read.ts";
import { type LoadedSuite, parseSuite, type SuiteSource } from "./source.ts";
import { readYaml } from "./yaml.ts";

const CODE_FILE = /\.[cm]?[jt]sx?$/i;
const TEXT_FIELDS =
  /^(data(\.rows)?\.(id|input|expected|output|group)|(targets|judges)\.(name|version)|name|gates\.(score|target))$/;
const DATA_FILE = /\.(csv|tsv|xlsx|jsonl|ndjson)$/i;

/** Reads and checks a suite's file. A mistake in it throws a `UserError` with its file and line. */
export async function loadSuite(file: string): Promise<LoadedSuite> {
  await checkFile(file);
  if (DATA_FILE.test(file)) throw invalid(`${file} holds rows, and is not a suite. Run it with "whetstone eval".`);
  return parseSuite(await readSource(resolve(file)));
}

/** Each format becomes a value in the form of `SuiteFile`. */
async function readSource(path: string): Promise<SuiteSource> {
  if (CODE_FILE.test(path)) return (await import("./code.ts")).readCode(path);
  const { document, value, lineOf } = await readYaml(path);
  if (isPromptfooConfig(value)) return readPromptfooConfig(path, lineOf);
  keepSpelling(document);
  return withVariables({ path, format: "yaml", value: document.toJS(), lineOf }, process.env);
}

/** Where a suite wants a text, `1.50` and `007` are that text, and not the numbers that YAML makes of them. */
function keepSpelling(document: Document): void {
  visit(document, {
    Pair(_, { key, value }, ancestors) {
      if (!isScalar(key) || !isScalar(value) || !["number", "boolean"].includes(typeof value.value)) return;
      const path = [...ancestors.filter(isPair).map((pair) => pair.key), key].join(".");
      if (TEXT_FIELDS.test(path)) value.value = value.source;
    },
  });
}
