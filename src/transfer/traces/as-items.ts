// A file of traces that is imported into a task. Its spans are stored as traces, and each trace becomes an item.
import { chunksOf } from "../../core/chunks.ts";
import { forbidden, invalid, UserError } from "../../core/errors.ts";
import { clip, plural } from "../../core/format.ts";
import type { LeftOut } from "../../core/traces/traces.ts";
import type { Finding, ImportPreview, ImportResult, Mapping, MappingChoice } from "../../core/transfer/imports.ts";
import { inputGist } from "../../core/workspace/template.ts";
import type { ReadContext, StagedContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import type { TraceSummary } from "../../storage/tables/traces.ts";
import { contentOf, sessionOf } from "../../traces/conventions/index.ts";
import { createReasons } from "../../traces/span.ts";
import { readStore } from "../../traces/stores.ts";
import { mergeSummaries, summaryOf } from "../../traces/summary.ts";
import { NO_INPUT, stageItems, taskFor, tracesNumbered } from "../../traces/to-items.ts";
import { linksOf } from "../../workspace/items/batch.ts";
import { createPlacements } from "../../workspace/items/placement.ts";
import { bucketOf, inputHash, splitAt } from "../../workspace/split.ts";
import { aboutFile } from "../import/findings.ts";
import type { ImportRequest } from "../import/plan.ts";
import type { Transfer } from "../index.ts";
import { fold, USUAL_NAMES } from "../read/names.ts";
import { formatOf } from "./formats.ts";
import { storeTraceFile } from "./import.ts";
import { PROTOBUF_NAME, type TraceFile, unzipped, withTraceFile } from "./read.ts";

const CELL_CHARACTERS = 300;
const LOOK_BYTES = 256 * 1024;

const COLUMNS = ["input", "output", "session"];
const MAPPING = {
  input: ["input"],
  input_as: "auto",
  expected: null,
  output: "output",
  tags: null,
  split: null,
  rating: null,
  group: "session",
} satisfies Mapping;

const asFindings = (reasons: LeftOut[]): Finding[] => reasons.map((reason) => ({ ...reason, lines: [] }));

/** A quick look at the names in a file's start, so that an ordinary file is not read twice. */
async function mayHoldTraces(name: string, file: AsyncIterable<Uint8Array>): Promise<boolean> {
  if (PROTOBUF_NAME.test(name)) return true;
  let start = "";
  for await (const chunk of await unzipped(name, file)) {
    start += Buffer.from(chunk.subarray(0, LOOK_BYTES)).toString("latin1").replaceAll("\0", "");
    if (start.length >= LOOK_BYTES) break;
  }
  const keys = Array.from(start.matchAll(/"(\w{2,20})"\s*:/g), ([, key = ""]) => key);
  return [keys, ...start.split(/[\r\n]+/, 10).map((line) => line.split(/[,;\t|]/, 200))].some(formatOf);
}

/** Whether it gives a column a role that the preview of traces doesn't. */
function choosesColumns({ input_as: _, ...choice }: MappingChoice = {}): boolean {
  const usual = new Map<string, unknown>(Object.entries(MAPPING));
  return Object.entries(choice).some(([role, column]) => column && String(column) !== String(usual.get(role)));
}

/** Someone has added the right answers or their ratings to an export, which makes it a table of theirs. */
const isLabelled = ({ names }: TraceFile): boolean =>
  names.some((name) => [...USUAL_NAMES.expected, ...USUAL_NAMES.rating, ...USUAL_NAMES.split].includes(fold(name)));

/** Undefined for another kind of file, and where a person says what the export's own columns become. */
async function ifTraces<T>(
  { workspace }: Transfer,
  { upload_id, mapping, split, encoding, separator, sheet, header_row }: ImportRequest,
  { db, caller, signal }: ReadContext,
  use: (file: TraceFile, name: string) => Promise<T>,
): Promise<T | undefined> {
  const { name } = await workspace.uploads.get(db, upload_id);
  const asTable = choosesColumns(mapping) || split !== undefined;
  if ((asTable && seesTest(caller)) || !(await mayHoldTraces(name, workspace.uploads.read(upload_id))))
    return undefined;
  // Another way of reading it could show an agent the traces that are held back.
  const options = seesTest(caller) ? { encoding, separator, sheet, header_row } : {};
  let holdsTraces = false;
  try {
    return await withTraceFile(name, workspace.uploads.read(upload_id), options, signal, async (file) => {
      if (!file || isLabelled(file)) return undefined;
      holdsTraces = true;
      if (asTable)
        throw forbidden(`${name} is ${file.title}, whose traces become the items. Leave out mapping and split.`);
      return use(file, name);
    });
  } catch (error) {
    // The reader of tables takes more than this one does, and says what is wrong with the rest.
    if (holdsTraces || !(error instanceof UserError)) throw error;
    return undefined;
  }
}

const noteOn = (name: string, { title }: TraceFile): Finding =>
  aboutFile(
    `${name} is ${title}. Each trace makes one item, with what the app answered as its logged output and no expected output. The traces are kept too, on the Traces page.`,
  );

export function previewTraces(
  transfer: Transfer,
  request: ImportRequest & { rows: number },
  context: ReadContext,
): Promise<ImportPreview | undefined> {
  return ifTraces(transfer, request, context, async (file, name) => {
    const [summaries, skipped] = [new Map<string, TraceSummary>(), createReasons()];
    for await (const span of file.spans) {
      if ("rejected" in span) {
        skipped.add(span.rejected);
        continue;
      }
      const summary = summaryOf(span, contentOf(span.record), sessionOf(span.record));
      summaries.set(span.trace_id, mergeSummaries(summaries.get(span.trace_id) ?? summary, summary));
    }

    const { proportions } = await transfer.workspace.datasets.state(context.db, request.task_id ?? "");
    const [counts, placements] = [{ total: 0, train: 0, val: 0, test: 0 }, createPlacements()];
    const rows: ImportPreview["rows"] = [];
    // Which traces an agent may read is settled only as they are stored.
    const wanted = seesTest(context.caller) ? request.rows : 0;
    for (const { input, output, session } of [...summaries.values()].sort((a, b) => a.start - b.start)) {
      if (!input) {
        skipped.add(NO_INPUT);
        continue;
      }
      const links = linksOf({ input: input.value, group: session?.value });
      const split = placements.of(links)[0]?.split ?? splitAt(bucketOf(inputHash(input.value)), proportions);
      placements.add(links, { split, bucket: 0 });
      counts.total++;
      counts[split]++;
      const cells = [inputGist(input.value), output?.value ?? "", session?.value ?? ""];
      if (rows.length < wanted)
        rows.push({ line: counts.total, split, cells: cells.map((cell) => clip(cell, CELL_CHARACTERS)) });
    }
    const outcome = { file: name, mapping: MAPPING, repeated: 0, skipped: asFindings(skipped.list()) };
    const table = { format: file.format, traces: true, sheets: [], sheet: null, columns: COLUMNS, counts, rows };
    return { ...outcome, ...table, warnings: [noteOn(name, file)] };
  });
}

export function importTracesAsItems(
  transfer: Transfer,
  request: ImportRequest & { new_task?: { name: string; project_id?: string }; tags?: string[] },
  context: StagedContext<ImportResult>,
): Promise<ImportResult | undefined> {
  const { traces, workspace } = transfer;
  return ifTraces(transfer, request, context, async (file, name) => {
    const task = await taskFor(traces, request, context);
    const stored = await storeTraceFile(traces, task.project_id, file);
    if (stored.numbers.size === 0) {
      throw invalid(`${name} has no span that can be read. ${stored.skipped.map(({ message }) => message).join(" ")}`);
    }
    async function* pages() {
      for (const numbers of chunksOf([...stored.numbers], 50)) yield await tracesNumbered(context.db, numbers);
    }
    const { masks } = (await readStore(context.db, task.project_id)).settings;
    const staged = await stageItems(traces, { task, traces: pages(), tags: request.tags ?? [] }, context);
    const masked = `The uploaded copy was deleted, because it has not been through the project's ${plural(masks.length, "mask")}.`;
    const result = await context
      .commit(async (tx) => {
        const { skipped, ...added } = await staged.publish(tx);
        const warnings = [noteOn(name, file), ...(masks.length > 0 ? [aboutFile(masked)] : [])];
        const outcome = { file: name, mapping: MAPPING, repeated: 0, warnings };
        return {
          ...added,
          ...outcome,
          added: added.counts.total,
          skipped: asFindings([...stored.skipped, ...skipped]),
        };
      })
      .finally(staged.discard);
    if (masks.length > 0) await workspace.uploads.remove(request.upload_id);
    traces.upkeep.hurry();
    return result;
  });
}
