// Runs in a worker thread, because the library parses a workbook in one synchronous go. It is loaded as text, which
// is why it is JavaScript and finds its packages through `workerData.from`.
const { parentPort, workerData } = require("node:worker_threads");
const load = require("node:module").createRequire(workerData.from);
const { strFromU8, strToU8, unzipSync, zipSync } = load("fflate");
const readWorkbook = load("read-excel-file/node");

const BATCH_CHARACTERS = 64 * 1024;
const BUILT_IN_DURATION = "46";
const DAY_MS = 86_400_000;

/**
 * The workbook's XML, packed again, or null past the limit. The library would inflate whatever it is given, and
 * here no entry grows past the size that it declares.
 * @param {Uint8Array} bytes
 */
function repack(bytes) {
  let size = 0;
  const files = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      size += originalSize;
      return size <= workerData.maxUnpacked;
    },
  });
  if (size > workerData.maxUnpacked) return null;
  const durations = durationStyles(files["xl/styles.xml"]);
  for (const name of durations.size > 0 ? Object.keys(files) : []) {
    if (name.includes("worksheets/")) files[name] = strToU8(withDurationsAsText(strFromU8(files[name]), durations));
  }
  for (const [name, xml] of Object.entries(files)) {
    // The library reads #N/A as an empty cell. As text, it reads as it does in a CSV file of the same sheet.
    if (name.includes("worksheets/") && Buffer.from(xml.buffer, xml.byteOffset, xml.length).includes(' t="e"')) {
      files[name] = strToU8(strFromU8(xml).replace(/(<(?:\w+:)?c\b[^<>]*) t="e"/g, '$1 t="str"'));
    }
  }
  return zipSync(files, { level: 0 });
}

/**
 * The numbers of the styles that show elapsed time, as `[h]:mm` does. The library would take their cells for dates.
 * @param {Uint8Array | undefined} bytes
 */
function durationStyles(bytes) {
  const xml = bytes ? strFromU8(bytes) : "";
  const formatIn = (tag) => /\bnumFmtId="(\d+)"/.exec(tag)?.[1];
  const elapsed = (xml.match(/<(?:\w+:)?numFmt\b[^<]*/g) ?? []).filter((tag) => /\[(h+|m+|s+)\]/i.test(tag));
  const formats = new Set([BUILT_IN_DURATION, ...elapsed.map(formatIn)]);
  const styles = xml.split(/<\/?(?:\w+:)?cellXfs\b/)[1]?.match(/<(?:\w+:)?xf\b[^<>]*/g) ?? [];
  return new Set(styles.flatMap((tag, number) => (formats.has(formatIn(tag)) ? String(number) : [])));
}

/**
 * @param {string} xml
 * @param {Set<string>} styles
 */
function withDurationsAsText(xml, styles) {
  const numberCell = /(<(?:\w+:)?c\b[^<>]*)>((?:<(?:\w+:)?f\b[^<]*(?:<\/(?:\w+:)?f>)?)?<(?:\w+:)?v>)([-+.\deE]+)</g;
  return xml.replace(numberCell, (cell, tag, inside, days) => {
    if (!styles.has(/ s="(\d+)"/.exec(tag)?.[1] ?? "") || / t="(?!n")/.test(tag)) return cell;
    const seconds = Math.round((Math.abs(Number(days)) * DAY_MS) / 1000);
    const text = Math.floor(seconds / 3600) + new Date((seconds % 3600) * 1000).toISOString().slice(13, 19);
    return `${tag.replace(' t="n"', "")} t="str">${inside}${days.startsWith("-") ? "-" : ""}${text}<`;
  });
}

/**
 * Spreadsheets store 1.1 as 1.1000000000000001, and show 15 digits. A whole number keeps all of its own.
 * @param {string} stored
 */
const numberText = (stored) => (/^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15))));

/** @param {Date} date */
function dateText(date) {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  const [day, time] = new Date(ms).toISOString().slice(0, -5).split("T");
  // A time alone is stored as a part of the day before the calendar starts.
  if (day === "1899-12-30") return time;
  return ms % DAY_MS === 0 ? day : `${day} ${time}`;
}

/** @param {string | boolean | Date | null} value */
function textOf(value) {
  if (value instanceof Date) return dateText(value);
  return typeof value === "boolean" ? String(value).toUpperCase() : (value ?? "");
}

/** @param {Array<Array<string | boolean | Date | null>>} data */
function* batchesOf(data) {
  let [rows, size] = [[], 0];
  for (const [index, values] of data.entries()) {
    const cells = values.map(textOf);
    rows.push({ line: index + 1, cells });
    size += cells.reduce((sum, cell) => sum + cell.length + 8, 8);
    if (size < BATCH_CHARACTERS) continue;
    yield rows;
    [rows, size] = [[], 0];
  }
  if (rows.length > 0) yield rows;
}

async function main() {
  const packed = repack(workerData.bytes);
  if (!packed) return parentPort.postMessage(null);
  const sheets = await readWorkbook(Buffer.from(packed.buffer), { trim: false, parseNumber: numberText });
  const batches = sheets.map(({ data }) => batchesOf(data));
  parentPort.on("message", (sheet) => parentPort.postMessage(batches[sheet].next().value ?? []));
  parentPort.postMessage(
    sheets.map(({ sheet, data }) => ({
      name: sheet,
      rows: data.filter((row) => row.some((cell) => cell !== null)).length,
      columns: data[0]?.length ?? 0,
    })),
  );
}

main();
