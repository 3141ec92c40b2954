import { setImmediate } from "node:timers/promises";
import { invalid, tooLarge } from "../../core/errors.ts";
import { inMib, MAX_COLUMNS, MAX_JSON_BYTES, MAX_ROW_BYTES, MAX_ROWS } from "../../core/transfer/limits.ts";
import { type Cell, isObject, parseCell, unwrapped } from "./cells.ts";
import { fold, USUAL_NAMES } from "./names.ts";
import { badLine, type Row, rowTooLarge, type Source, severalTables, tooManyRows } from "./table.ts";
import { countBreaks } from "./text.ts";

const BATCH_CHARACTERS = 64 * 1024;

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?/.source;

/** Python writes NaN and Infinity, which JSON lacks. They become the text that a CSV file would have. */
export const quoteNonNumbers = (json: string): string =>
  json.replace(new RegExp(`${STRING}|NaN|-?Infinity`, "g"), (token) => (token.startsWith('"') ? token : `"${token}"`));

function toRow(file: string, line: number, json: string): Row {
  if (json.length > MAX_ROW_BYTES) throw rowTooLarge(file, line);
  let value: Cell;
  try {
    value = parseCell(/NaN|Infinity/.test(json) ? quoteNonNumbers(json) : json);
  } catch (error) {
    if (error instanceof RangeError) throw badLine(file, line, `is ${error.message}`);
    throw badLine(
      file,
      line,
      "starts a row that is not valid JSON. Look there for a comment, a trailing comma, or a missing quote or brace.",
    );
  }
  if (!isObject(value)) throw badLine(file, line, 'is not a JSON object. Write each row like {"input": "…"}.');
  return { line, cells: new Map(Object.entries(value)) };
}

export async function* readJsonLines(file: string, text: AsyncIterable<string>): AsyncGenerator<Row[]> {
  let unfinished = "";
  let line = 0;
  const toRows = (lines: string[]): Row[] =>
    lines.flatMap((json) => {
      line += 1;
      // Trimming also drops the byte-order marks that joining files leaves behind.
      return json.trim() === "" ? [] : [toRow(file, line, json.trim())];
    });

  for await (const piece of text) {
    unfinished += piece;
    if (/[\r\n]/.test(piece)) {
      // A last CR may be half of a CRLF.
      const lines = unfinished.split(/\r\n|\n|\r(?!$)/);
      unfinished = lines.pop() ?? "";
      yield toRows(lines);
    }
    if (unfinished.length > MAX_ROW_BYTES) throw rowTooLarge(file, line + 1);
  }
  yield toRows([unfinished]);
}

/** Where the rows of an array start and end. Two lists of numbers take a quarter of the memory of one of objects. */
interface Spans {
  starts: number[];
  ends: number[];
}

/** An array of objects, or an object with such an array in it. */
export async function* readJson(source: Source, pieces: AsyncIterable<string>, key?: string): AsyncGenerator<Row[]> {
  if (source.size > MAX_JSON_BYTES) {
    throw tooLarge(`${source.name} is over ${inMib(MAX_JSON_BYTES)}, the limit for JSON. Save it as JSON Lines.`);
  }
  let text = "";
  for await (const piece of pieces) text += piece;
  const arrays = await findRows(source.name, text);
  await checkFrame(source.name, text, arrays);

  let rows: Row[] = [];
  let [line, counted, flushed] = [1, 0, 0];
  const spans = isOneChat(text, arrays) ? undefined : chooseArray(source.name, arrays, key);
  const { starts, ends } = spans ?? { starts: [0], ends: [text.length] };
  for (const [index, start] of starts.entries()) {
    const end = ends[index] ?? start;
    line += countBreaks(text.slice(counted, start));
    counted = start;
    rows.push(toRow(source.name, line, text.slice(start, end)));
    if (end - flushed < BATCH_CHARACTERS) continue;
    yield rows;
    [rows, flushed] = [[], end];
    await setImmediate();
  }
  yield rows;
}

/** Where the rows lie, by the key of their array. Parsing them one at a time keeps the event loop turning. */
async function findRows(file: string, text: string): Promise<Map<string, Spans>> {
  const arrays = new Map<string, Spans>();
  const rowDepth = text.trimStart().startsWith("[") ? 1 : 2;
  let [depth, start, key, inArray, rested, rows] = [0, 0, "", false, 0, 0];
  for (const { 0: token, index } of text.matchAll(new RegExp(`${STRING}|[[\\]{}]`, "g"))) {
    if (token === "[" || token === "{") {
      if (depth === rowDepth - 1) inArray = token === "[";
      if (depth === rowDepth) start = index;
      depth += 1;
    } else if (token === "]" || token === "}") {
      depth -= 1;
      if (depth === rowDepth && inArray && token === "}") {
        const spans = arrays.get(key) ?? { starts: [], ends: [] };
        arrays.set(key, spans);
        spans.starts.push(start);
        spans.ends.push(index + 1);
        if (++rows > MAX_ROWS) throw tooManyRows(file);
        if (arrays.size > MAX_COLUMNS) throw tooLarge(`${file} has over ${MAX_COLUMNS} arrays of rows. ${SHAPE}`);
      }
    } else if (depth === 1 && rowDepth === 2) key = token.slice(1, -1);
    if (index - rested > BATCH_CHARACTERS * 4) rested = await setImmediate(index);
  }
  return arrays;
}

/** Parses all that surrounds the rows, so that a file which is cut off or has stray values is not half read. */
async function checkFrame(file: string, text: string, arrays: Map<string, Spans>): Promise<void> {
  let [frame, end, seen] = ["", 0, 0];
  for (const { starts, ends } of arrays.values()) {
    for (const [index, start] of starts.entries()) {
      const gap = text.slice(end, start);
      if (index === 0) frame += `${gap}{}`;
      else if (gap.trim() !== ",") {
        throw badLine(
          file,
          countBreaks(text.slice(0, end)) + 1,
          "ends a row that a comma and an object should follow.",
        );
      }
      end = ends[index] ?? start;
      if (++seen % 50_000 === 0) await setImmediate();
    }
  }
  frame += text.slice(end);
  if (frame.length > MAX_ROW_BYTES) throw invalid(`${file} is not a JSON array of objects, or is broken. ${SHAPE}`);
  let value: Cell;
  try {
    value = parseCell(frame);
  } catch (error) {
    if (error instanceof RangeError) throw invalid(`${file} is ${error.message}`);
    const after = end > 0 ? `, before its first row or after line ${countBreaks(text.slice(0, end)) + 1}` : "";
    throw invalid(`${file} is not valid JSON${after}. Look for a comment, a trailing comma or a missing bracket.`);
  }
  const lists = (Array.isArray(value) ? [value] : isObject(value) ? Object.values(value) : []).filter(Array.isArray);
  if ((Array.isArray(value) && arrays.size === 0) || lists.some((list) => list.length > 1 && list.some(isObject))) {
    throw invalid(`${file} has an array with something other than rows in it, or with nothing. ${SHAPE}`);
  }
}

const SHAPE = 'Write it like [{"input": "…"}, {"input": "…"}].';

/** The turns of a chat are not rows. */
function isOneChat(text: string, arrays: Map<string, Spans>): boolean {
  return [...USUAL_NAMES.chat, "input", "user_input"].some((key) => {
    const turns = arrays.get(key);
    const turn = turns && unwrapped(text.slice(turns.starts[0], turns.ends[0]));
    return isObject(turn) && ("content" in turn ? "role" in turn || "type" in turn : "from" in turn && "value" in turn);
  });
}

/** Undefined where the file is one object, and so one row. */
function chooseArray(file: string, arrays: Map<string, Spans>, wanted: string | undefined): Spans | undefined {
  const keys = [...arrays.keys()];
  if (keys.length <= 1) return arrays.get(keys[0] ?? "");
  const key = keys.find((name) => wanted !== undefined && fold(name) === fold(wanted));
  if (key === undefined) throw severalTables(file, "arrays", keys);
  return arrays.get(key);
}
