import { readFile } from "node:fs/promises";
import { invalid, messageOf } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";

export async function readText(what: string, path: string): Promise<string> {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path));
  } catch (error) {
    throw invalid(`The ${what} file ${path} can't be read as UTF-8 text: ${messageOf(error)}`);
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
