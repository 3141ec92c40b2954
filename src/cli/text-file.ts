import { access, constants, mkdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { invalid, messageOf } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";

export async function readText(what: string, path: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
  } catch (error) {
    throw invalid(`The ${what} file ${path} can't be read as UTF-8 text: ${messageOf(error)}`);
  }
}

const unwritable = (path: string, error: unknown): Error => invalid(`${path} can't be written: ${messageOf(error)}`);

/** Makes its folder, if that is missing. */
export async function checkWritable(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (path === "" || existing?.isDirectory()) throw invalid(`"${path}" is not a file. Give a file's name.`);
  try {
    await mkdir(dirname(path), { recursive: true });
    await access(existing ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** Writes beside the file and renames, so that a failure leaves no half of a text in place of the earlier one. */
export async function writeText(path: string, text: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  const target = existing?.isFile() ? await realpath(path) : path;
  const partial = `${target}.${process.pid}.partial`;
  try {
    // Such as /dev/stdout.
    if (existing && !existing.isFile()) return await writeFile(path, text);
    await writeFile(partial, text, { mode: existing?.mode });
    await rename(partial, target);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw unwritable(path, error);
  }
}

export async function readSchema(path: string): Promise<JsonObject> {
  const text = await readText("schema", path);
  let schema: unknown;
  try {
    schema = JSON.parse(text);
  } catch (error) {
    throw invalid(`The schema file ${path} is not JSON: ${messageOf(error)}`);
  }
  if (isJsonObject(schema)) return schema;
  throw invalid(`The schema file ${path} must hold a JSON object.`);
}
