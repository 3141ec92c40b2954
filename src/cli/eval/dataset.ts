import { createHash } from "node:crypto";
import { parse } from "node:path";
import { scriptFieldOf } from "../../core/agents/item-script.ts";
import type { Client, InputOf, Schemas } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import { CHECK_LEFT_OUT } from "../../core/transfer/dropped-checks.ts";
import { roleOfLastTurn } from "../../core/transfer/last-turn.ts";
import { lastKeyOf } from "../../core/transfer/paths.ts";
import { namesColumn, variablesIn, WHOLE_INPUT } from "../../core/workspace/template.ts";
import { findingsOf } from "../findings.ts";
import { readOptionsOf } from "../flags.ts";
import { note } from "../terminal.ts";
import { readSchema } from "../text-file.ts";
import type { Candidate } from "./candidates.ts";
import type { EvalFlags } from "./flags.ts";

/** How an import writes an answer's tool calls. A preview has only their start. */
const CALLS = /^\[\{"name":"[^"]*","arguments":/m;

/** How an uploaded file's rows become items. */
export interface Dataset {
  file: string;
  columns: string[];
  mapping: Schemas["Mapping"];
  /** Whether it is a promptfoo test file, whose rows bring their own checks. */
  hasChecks: boolean;
  /** The warnings about those of its checks that can't be run here. */
  droppedChecks: Schemas["Finding"][];
  /** What the answers that end its chats become, if it has such. */
  lastTurns: ReturnType<typeof roleOfLastTurn> | undefined;
  /** Whether all of those answers that were read are tool calls. */
  answersAreCalls: boolean;
  /** What every output must fit. */
  schema: JsonObject | undefined;
  /** Its name stands for the content and how it is read, so that the same command finds the same task. */
  task: InputOf<"apply_eval">["task"];
}

export async function readDataset(
  client: Client,
  upload: Schemas["Upload"],
  candidates: Candidate[],
  flags: EvalFlags,
): Promise<Dataset> {
  const options = readOptionsOf(flags);
  const preview = (mapping: Schemas["MappingChoiceInput"], scan: "start" | "whole") =>
    client.call("preview_import", { upload_id: upload.id, ...options, mapping, scan });

  const proposed = await preview(
    {
      input: flags.input,
      expected: flags.expected === "" ? null : flags.expected,
      expected_as: flags.expectedAs,
      ...(flags.output && flags.output.length > 1 ? { compared: flags.output } : { output: flags.output?.[0] }),
      winner: flags.winnerColumn === "" ? null : flags.winnerColumn,
      group: flags.groupColumn,
    },
    "start",
  );
  const { file, columns } = proposed;
  const input = inputFor(candidates, proposed, flags);
  const inRubric = (column: string): boolean =>
    [flags.rubric ?? [], flags.prefer ?? []]
      .flat()
      .flatMap(variablesIn)
      .some((it) => namesColumn(it, column));
  const choice = choiceFor(proposed.mapping, input, inRubric, flags);
  const hasChecks = hasChecksIn(columns);
  const { mapping, rows, warnings } = await preview(choice, hasChecks ? "whole" : "start");
  const schema = flags.schema === undefined ? undefined : await readSchema(flags.schema);
  const mapped = Object.values(mapping).flat().map(String);
  const isMapped = (column: string): boolean => mapped.some((it) => it === column || it.startsWith(`${column}.`));
  const unused = columns.filter((column) => !isMapped(column) && !inRubric(column) && !scriptFieldOf(column));
  if (!hasChecks && unused.length > 0 && (!input || candidates.some((it) => usesWholeInput(it, columns)))) {
    note(`The input is ${mapping.input.join(", ")}. No model sees ${unused.join(", ")}.`);
  }
  // What concerns the whole file bears on every run of it. What concerns some rows is said when they are imported.
  for (const line of findingsOf({ skipped: [], warnings: warnings.filter(({ count }) => count === 0) })) note(line);
  const digest = createHash("sha256")
    .update(JSON.stringify([upload.sha256, options, mapping, schema]))
    .digest("hex");
  return {
    file,
    columns,
    mapping,
    hasChecks,
    lastTurns: rows.some(({ chat }) => chat && chat.answer !== null) ? roleOfLastTurn(mapping) : undefined,
    answersAreCalls: roleOfLastTurn(mapping) === "expected" && rows.every(({ chat }) => CALLS.test(chat?.answer ?? "")),
    schema,
    droppedChecks: hasChecks ? warnings.filter(isAboutDroppedCheck) : [],
    task: {
      name: `${parse(file).name.slice(0, 150)} (${digest.slice(0, 10)})`,
      upload_id: upload.id,
      ...options,
      mapping: choice,
      output_schema: schema,
    },
  };
}

export const hasChecksIn = (columns: string[]): boolean => columns.some((column) => /^__expected\d*$/i.test(column));

const isAboutDroppedCheck = ({ message }: Schemas["Finding"]): boolean => message.includes(CHECK_LEFT_OUT);

/** The roles that an import would give, but for columns that a prompt or the rubric needs as they are. */
export function choiceFor(
  proposed: Schemas["Mapping"],
  input: Schemas["MappingChoiceInput"] | undefined,
  inRubric: (column: string) => boolean,
  flags: EvalFlags,
): Schemas["MappingChoiceInput"] {
  const { expected, output, tags, split, compared, winner = null } = proposed;
  // A prompt that names rival outputs has them in its input, as that of a judge which is being measured does.
  const isComparing = compared && !compared.some((column) => input?.input?.includes(column));
  const isPrompted = !flags.expected && expected !== null && input?.input?.includes(expected);
  const logsChats = !input && roleOfLastTurn(proposed) === "output";
  return {
    ...(input ?? { input: proposed.input, input_as: proposed.input_as }),
    expected: isPrompted ? null : expected,
    output: flags.output || logsChats ? output : null,
    rating: flags.rating ?? null,
    ...(isComparing && { compared, winner }),
    expected_as: flags.expectedAs,
    group: flags.groupColumn,
    tags: tags !== null && inRubric(tags) ? null : undefined,
    split: split !== null && inRubric(split) ? null : undefined,
  };
}

export const variablesOf = ({ system, template }: Candidate): string[] =>
  [system, template].flatMap((text) => variablesIn(text ?? ""));

const usesWholeInput = (candidate: Candidate, columns: string[]): boolean =>
  !candidate.template || variablesOf(candidate).some((variable) => !columns.some((it) => namesColumn(variable, it)));

/**
 * The input is the columns that the prompts use. Rows that differ only elsewhere, in an id say, get the same
 * output, and so have to count as one piece of evidence.
 */
export function inputFor(
  candidates: Candidate[],
  { file, columns, paths = [], mapping }: Schemas["ImportPreview"],
  flags: EvalFlags,
): Schemas["MappingChoiceInput"] | undefined {
  const variables = candidates.flatMap(variablesOf);
  // A field of a nested input goes by its last key.
  const nested = [...mapping.input, ...paths.filter((path) => mapping.input.some((it) => path.startsWith(`${it}.`)))];
  const columnOf = (variable: string): string | undefined =>
    (columns.includes(variable) ? variable : columns.find((column) => namesColumn(variable, column))) ??
    (namesColumn(variable, WHOLE_INPUT) ? undefined : nested.find((path) => namesColumn(variable, lastKeyOf(path))));
  const unknown = variables.find((variable) => !columnOf(variable) && !namesColumn(variable, WHOLE_INPUT));
  if (unknown !== undefined && paths.includes(unknown)) {
    throw invalid(
      `The prompt uses the path {{${unknown}}}. Write {{${lastKeyOf(unknown)}}}, and pass --input ${unknown}.`,
    );
  }
  if (unknown !== undefined) {
    throw invalid(
      `The prompt uses {{${unknown}}}, but ${file} has no such column. Its columns are: ${columns.join(", ")}.`,
    );
  }
  const named = variables.flatMap((variable) => columnOf(variable) ?? []);
  if (named.length === 0) return undefined;
  const isWhole = candidates.some((candidate) => usesWholeInput(candidate, [...columns, ...nested.map(lastKeyOf)]));
  if (flags.input && !isWhole && variables.every((it) => columns.some((column) => namesColumn(it, column))))
    throw invalid("The prompts name their own columns, so leave --input out.");
  // The other columns stay out even then: an explanation or a logged output would give the answer away.
  const used = isWhole ? [...mapping.input, ...named] : named;
  return {
    input_as: "columns",
    input: [...new Set([...columns, ...nested])].filter((column) => used.includes(column)),
  };
}
