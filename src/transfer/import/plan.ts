import { forbidden } from "../../core/errors.ts";
import type { Split } from "../../core/schemas.ts";
import type { Finding, Mapping, MappingChoice, ReadOptions } from "../../core/transfer/imports.ts";
import { unwrapLoneColumn } from "../../core/workspace/near-copies.ts";
import { DEFAULT_PROPORTIONS } from "../../core/workspace/tasks.ts";
import type { ReadContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import type { Store } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { NewItem, Workspace } from "../../workspace/index.ts";
import { copyHash, inputHash, shortHash, splitAt } from "../../workspace/split.ts";
import { isBlank } from "../read/cells.ts";
import { type Table, withTable } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row, Source } from "../read/table.ts";
import { notesOnTraces } from "../traces/as-table.ts";
import { fixEncoding, mappingForAgent, readingForAgent } from "./agent-options.ts";
import { aboutFile, createFindings } from "./findings.ts";
import { groupRows } from "./groups.ts";
import { createLabelWatch } from "./labels.ts";
import { restored } from "./layouts.ts";
import { createLeakWatch } from "./leaks.ts";
import { completeMapping, endsInAnswer, splitNamed } from "./mapping.ts";
import { checkPaths, notesOn } from "./mapping-notes.ts";
import { raterNamer } from "./rater-names.ts";
import { joinRaterRows } from "./rater-rows.ts";
import { idColumnOf, readRowIds } from "./row-ids.ts";
import { expectedOutputChecker, inputSchemaFor } from "./schema.ts";
import { type SplitBasis, splitBasisOf } from "./split.ts";
import { type FindTestRows, testRowFinder } from "./test-rows.ts";
import { createConverter, inputOf } from "./to-item.ts";

export interface ImportRequest extends ReadOptions {
  upload_id: string;
  task_id?: string;
  mapping?: MappingChoice;
  split?: Split;
}

export interface PlannedRow {
  row: Row;
  item: NewItem;
  /** Where it goes, unless a near copy or its group is elsewhere already. */
  split: Split;
  /** The split that the file or the request names. */
  givenSplit: Split | undefined;
  /** Whether the caller must learn nothing of it. */
  sealed: boolean;
}

/** A file on its way to becoming items. The preview and the import follow the same one. */
export interface ImportPlan {
  table: Table;
  mapping: Mapping;
  reading: ReadOptions;
  sha256: string;
  /** When the file was first uploaded, and so how old its ratings are at least. */
  uploadedAt: number;
  /** Stands for the file's bytes and its sheet. */
  source: string;
  /** Stands for the source and what is made of it. */
  fingerprint: string;
  /** Where a column names the rows. `inputs` reads the file once more. */
  ids?: { column: string; inputs(): Promise<Map<string, number>> };
  batches: AsyncIterable<PlannedRow[]>;
  /** Of the rows read so far. */
  findings(): { skipped: Finding[]; warnings: Finding[] };
}

export async function withPlan<T>(
  { store, workspace }: { store: Store; workspace: Workspace },
  request: ImportRequest,
  { db, caller, signal }: ReadContext,
  use: (plan: ImportPlan) => Promise<T>,
): Promise<T> {
  const { upload_id, task_id, mapping: choice, split, encoding, separator, sheet, header_row } = request;
  const byAgent = !seesTest(caller);
  if (byAgent && split !== undefined) throw forbidden("Only a person can choose the split. Leave it out.");
  const { name, size, sha256, created_at: uploadedAt } = await workspace.uploads.get(db, upload_id);
  const task = task_id === undefined ? undefined : await workspace.tasks.get(db, task_id);
  const proportions = task ? (await workspace.datasets.state(db, task.id)).proportions : DEFAULT_PROPORTIONS;
  const file: Source = { name, size, read: () => workspace.uploads.read(upload_id) };
  const wanted = { encoding, separator, sheet, header_row };
  const reading = byAgent ? await readingForAgent(db, sha256, file, wanted) : wanted;

  const read = <Result>(visit: (table: Table) => Promise<Result>): Promise<Result> =>
    withTable(file, reading, signal, (table) => visit(restored(table)));

  return read(async (table) => {
    if (byAgent) await fixEncoding(store, sha256, reading);
    const basis = splitBasisOf(table);
    const schema = task?.input_schema ? await inputSchemaFor(table, task.input_schema) : undefined;
    const complete = (chosen: MappingChoice | undefined): Mapping =>
      byAgent ? mappingForAgent(table, basis, chosen) : completeMapping(table, chosen);
    const expected_as = choice?.expected_as ?? (task?.output_schema?.type === "array" ? "whole" : undefined);
    const settled = { ...choice, expected_as };
    const mapping = schema ? schema.map(settled, complete) : complete(settled);
    // For an agent this would tell which keys the test rows have.
    if (!byAgent) checkPaths(table, mapping);
    const idColumn = byAgent ? null : idColumnOf(table, mapping);
    const ids =
      idColumn === null
        ? undefined
        : { column: idColumn, inputs: () => read((again) => readRowIds(again, mapping, idColumn)) };
    if (mapping.id) await ids?.inputs();
    const findTestRows = byAgent ? await testRowFinder(db, table, basis, proportions) : undefined;
    const sealedInputs =
      findTestRows && mayPartNearCopies(basis, mapping)
        ? await read((again) => inputsOfSealed(again, mapping, findTestRows))
        : undefined;

    const { group } = mapping;
    const grouping = group ? await read((again) => groupRows(again, mapping, group)) : undefined;

    const convertRow = createConverter(table, mapping, await raterNamer(db, caller));
    const convert = mapping.rater ? await read((again) => joinRaterRows(again, mapping, convertRow)) : convertRow;
    const checkExpected = task?.output_schema ? await expectedOutputChecker(task.output_schema) : undefined;
    const watchLabel = createLabelWatch();
    const leaks = createLeakWatch();
    const [skipped, warnings] = [createFindings(), createFindings()];

    async function plan(row: Row, inTest: boolean): Promise<PlannedRow | []> {
      const { input: splitInput, ...identity } = basis.identify(row);
      const converted = convert(row);
      if (converted === null) return [];
      if ("skipped" in converted) {
        skipped.add(converted.skipped, inTest ? undefined : row.line);
        return [];
      }
      const ratings = converted.item.ratings.map((rating) => ({ ...rating, updated_at: uploadedAt }));
      const { input } = converted.item;
      const copy_hash =
        input === splitInput || unwrapLoneColumn(input) === splitInput ? identity.hash : copyHash(input);
      const links = { copy_hash, group: grouping?.groupOf(row), cluster: grouping?.clusters.of({ copy_hash }) };
      const item = Object.assign(converted.item, links, { ratings, row: identity });
      const cell = mapping.split === null ? null : cellAt(row, mapping.split);
      const givenSplit = split ?? (isBlank(cell) ? undefined : splitNamed(cell));
      if (inTest || sealedInputs?.has(shortHash(copy_hash))) {
        return { row, item: { ...item, split: "test" }, split: "test", givenSplit, sealed: true };
      }
      // Sealed rows are past this: an agent can write the schema, and would learn of them by what it turns away.
      const problem = schema && (await schema.problemWith(item.input));
      if (problem) {
        skipped.add(`The input doesn't fit the task's input schema: ${problem}.`, row.line);
        return [];
      }
      for (const warning of converted.warnings) warnings.add(warning, row.line);
      const misfit = checkExpected && item.expected && (await checkExpected(item.expected));
      if (misfit) warnings.add(misfit, row.line);
      const respelled = watchLabel(item.expected);
      if (respelled) warnings.add(respelled, row.line);
      if (!mapping.input.includes(mapping.expected ?? "")) leaks.check(item, row.line);
      if (givenSplit)
        return { row, item: { ...item, split: givenSplit }, split: givenSplit, givenSplit, sealed: false };
      if (!isBlank(cell)) warnings.add("The split is not train, val or test, so the row was given one.", row.line);
      return { row, item, split: splitAt(identity.bucket, proportions), givenSplit, sealed: false };
    }

    async function* batches(): AsyncGenerator<PlannedRow[]> {
      for await (const rows of table.batches) {
        const inTest = await findTestRows?.(rows);
        const planned: Array<PlannedRow | []> = [];
        for (const row of rows) planned.push(await plan(row, inTest?.has(row) ?? false));
        yield planned.flat();
      }
    }

    // The first row tells apart the arrays of a JSON file.
    const source = fingerprintOf([
      sha256,
      table.workbook?.sheet,
      table.head[0] && inputHash(basis.inputOf(table.head[0])),
    ]);
    const { input, input_as, expected, output } = mapping;
    const notes = [...(grouping?.warnings ?? []), ...notesOn(table, mapping, expected_as === undefined)];
    return use({
      table,
      mapping,
      reading,
      sha256,
      uploadedAt,
      source,
      fingerprint: fingerprintOf([
        source,
        input,
        input_as,
        expected,
        output,
        task?.input_schema ?? null,
        ...(mapping.rater ? [mapping.rater] : []),
        ...(mapping.expected_as && mapping.expected_as !== "whole" ? [mapping.expected_as] : []),
      ]),
      ids,
      batches: batches(),
      findings: () => ({
        skipped: skipped.list(),
        warnings: [
          ...[...notesOnTraces(table), ...table.notes, ...notes].map(aboutFile),
          ...leaks.list(),
          ...warnings.list(),
        ],
      }),
    });
  });
}

const mayPartNearCopies = (basis: SplitBasis, mapping: Mapping): boolean =>
  mapping.split === null && !basis.columns.every((column) => mapping.input.includes(column));

/** Near copies share a split and a sealed row can't leave test, so the rows with its input must join it there. */
async function inputsOfSealed(table: Table, mapping: Mapping, findTestRows: FindTestRows): Promise<Set<number>> {
  const inputs = new Set<number>();
  for await (const rows of table.batches) {
    for (const row of await findTestRows(rows)) {
      const made = inputOf(row, mapping, endsInAnswer(mapping));
      if (typeof made !== "string") inputs.add(shortHash(copyHash(made.input)));
    }
  }
  return inputs;
}

export const SEPARATED =
  "The row has the same input or group as one in another split. Scores on held-out items may then look better than they are.";
