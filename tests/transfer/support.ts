import writeXlsx from "write-excel-file/node";
import { startApp } from "../support/app.ts";

/** A server, with shorthand for moving files in and out of it. */
export async function startTransfer(options = {}) {
  const app = await startApp(options);
  const upload = async (name, content) => (await app.call("upload_file", { name }, { file: content })).id;
  const download = async (name, input) => Buffer.from(await (await app.open(name, input)).arrayBuffer()).toString();

  async function itemsOf(task_id) {
    const lines = await download("export_items", { task_id, format: "jsonl" });
    return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }
  async function importFile(name, content, input = {}) {
    const target = "task_id" in input ? {} : { new_task: { name } };
    return app.call("import_items", { upload_id: await upload(name, content), ...target, ...input });
  }
  return {
    ...app,
    upload,
    download,
    itemsOf,
    importFile,
    preview: async (name, content, input = {}) =>
      app.call("preview_import", { upload_id: await upload(name, content), ...input }),
    /** The items that a file makes in a new task. */
    read: async (name, content, input = {}) => itemsOf((await importFile(name, content, input)).task_id),
  };
}

export const csvOf = (header, count, rowOf) =>
  `${[header, ...Array.from({ length: count }, (_, index) => rowOf(index))].join("\n")}\n`;

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** Each sheet is its name and its rows. */
export const workbook = (...sheets) => writeXlsx(sheets.map(([sheet, data]) => ({ sheet, data }))).toBuffer();
