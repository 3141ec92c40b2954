import type { Client, InputOf, Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import type { SuiteRow } from "../../core/suites/rows.ts";
import type { FileData } from "../../core/suites/suite-file.ts";
import { soleVariableOf } from "../../core/workspace/prompts.ts";
import { missingVariables, namesColumn, variablesIn } from "../../core/workspace/template.ts";
import type { Candidate } from "../eval/candidates.ts";
import { choiceFor, type Dataset, hasChecksIn, inputFor, variablesOf } from "../eval/dataset.ts";
import { readSchema } from "../text-file.ts";
import { type Uploaded, uploadBlob, uploadFile } from "../upload.ts";
import { at, type LoadedSuite, mistakeAt, suiteName } from "./source.ts";
import type { ResolvedTarget } from "./targets.ts";
import { existingFile, textAt } from "./texts.ts";

type Task = InputOf<"apply_eval">["task"];
type Rows = Extract<Task, { suite: unknown }>["data"];

export interface ResolvedData {
  task: Task;
  /** Of the workbench's task, where the suite names one. */
  taskId?: string;
  tags?: string[];
  /** Whether rows bring checks of their own. */
  hasChecks: boolean;
  /** How a file's columns are read. */
  table?: Pick<Dataset, "columns" | "mapping">;
}

/** Uploads a suite's rows. `onUpload` is told at once, so that a later mistake leaves nothing behind. */
export async function resolveData(
  client: Client,
  source: LoadedSuite,
  targets: ResolvedTarget[],
  onUpload: (uploaded: Uploaded) => void,
): Promise<ResolvedData> {
  const { data: given, output_schema: schema } = source.suite;
  const data = typeof given === "string" ? { file: given } : Array.isArray(given) ? { rows: given } : given;
  if ("task" in data) throw new Error("A task of the workbench has no rows to upload");
  const output_schema =
    typeof schema === "string"
      ? await at(source, ["output_schema"], async () =>
          readSchema(await existingFile(source, ["output_schema"], schema)),
        )
      : schema;
  const suite = { source: source.path, name: suiteName(source) };

  if ("rows" in data) {
    checkVariables(source, data.rows, targets);
    const lines = new Blob(data.rows.map((row) => `${JSON.stringify(row)}\n`));
    const uploaded = await uploadBlob(client, `${suite.name} rows.jsonl`, lines);
    onUpload(uploaded);
    return {
      task: { suite, output_schema, data: { rows_upload_id: uploaded.upload.id } },
      hasChecks: data.rows.some(({ checks }) => checks?.length),
    };
  }
  const uploaded = await uploadFile(client, await existingFile(source, ["data", "file"], data.file));
  onUpload(uploaded);
  const { rows, table } = await at(source, ["data"], () => mapColumns(client, source, data, uploaded.upload, targets));
  return { task: { suite, output_schema, data: rows }, hasChecks: hasChecksIn(table.columns), table };
}

const takesText = ({ system = null, template = null }: Candidate): boolean =>
  soleVariableOf({ system, template }) !== undefined ||
  missingVariables(variablesOf({ system, template }), "").length === 0;

/** A column that no row has would silently be left empty. */
function checkVariables(source: LoadedSuite, rows: SuiteRow[], targets: ResolvedTarget[]): void {
  for (const [index, { definition }] of targets.entries()) {
    if (takesText(definition) && rows.some(({ input }) => !isJsonObject(input))) continue;
    const unknown = variablesOf(definition).find((name) =>
      rows.every(({ input }) => missingVariables([name], input).length > 0),
    );
    if (unknown === undefined) continue;
    const input = rows[0]?.input;
    const known = isJsonObject(input) ? `Its columns are: ${Object.keys(input).join(", ")}.` : "Use {{input}}.";
    throw mistakeAt(
      source,
      ["targets", index],
      `The prompt uses {{${unknown}}}, but no row's input has that column. ${known}`,
    );
  }
}

/** As `whetstone eval` reads a file, but for what the suite says of its columns. */
async function mapColumns(
  client: Client,
  source: LoadedSuite,
  { file: _, input, expected, expected_as, output, id, tags, split, group, ...options }: FileData,
  upload: Schemas["Upload"],
  targets: ResolvedTarget[],
): Promise<{ rows: Rows; table: Pick<Dataset, "columns" | "mapping"> }> {
  const preview = (mapping: Schemas["MappingChoiceInput"]) =>
    client.call("preview_import", { upload_id: upload.id, ...options, mapping, scan: "start" });
  const candidates = targets.map(({ definition }) => definition);
  const isLogged = candidates.some(({ kind, output_column }) => kind === "logged" && output_column === undefined);
  const columns = candidates.flatMap(({ output_column }) => output_column ?? []);
  const compared = columns.length > 0 ? columns : undefined;
  const named = input === undefined ? undefined : [input].flat();
  let proposed = await preview({ input: named, expected, output, tags, split, group, compared });
  // Outputs with no right answers beside them are otherwise taken for the right answers.
  if (isLogged && proposed.mapping.output === null) {
    proposed = await preview({ input: named, expected: expected ?? null, tags, split, group, compared });
    if (proposed.mapping.output === null)
      throw invalid("A logged target needs `output`, the column of logged outputs.");
  }
  const withoutId = proposed.mapping.input.filter((column) => !id || named || !namesColumn(id, column));
  if (withoutId.length > 0) proposed.mapping.input = withoutId;

  const prompted = inputFor(candidates, proposed, {});
  const unlisted = named && prompted?.input?.find((column) => !proposed.mapping.input.includes(column));
  if (unlisted) throw invalid(`A prompt uses {{${unlisted}}}, which is not in the input. Add it to \`input\`.`);
  // A text fills a prompt's only variable, so an app beside that prompt can go on getting a text.
  const staysText =
    !Array.isArray(input) &&
    (prompted?.input ?? []).join() === proposed.mapping.input.join() &&
    proposed.mapping.input.length === 1 &&
    candidates.every(takesText);
  const isList = Array.isArray(input) || prompted !== undefined;
  const shape = staysText
    ? undefined
    : named && isList
      ? { input: proposed.mapping.input, input_as: "columns" as const }
      : prompted;

  const rubrics: string[] = [];
  for (const [index, judge] of (source.suite.judges ?? []).entries()) {
    if ("rubric" in judge) rubrics.push(await textAt(source, ["judges", index, "rubric"], judge.rubric));
  }
  const inRubric = (column: string): boolean => variablesIn(rubrics.join("\n")).some((it) => namesColumn(it, column));
  const usual = choiceFor(proposed.mapping, shape, inRubric, {
    expected: expected ?? undefined,
    expectedAs: expected_as,
    output: output !== undefined || isLogged ? [proposed.mapping.output ?? ""] : undefined,
    groupColumn: group,
  });
  const mapping = { ...usual, ...(tags !== undefined && { tags }), ...(split !== undefined && { split }) };
  return { rows: { upload_id: upload.id, ...options, mapping, id_column: id }, table: await preview(mapping) };
}
