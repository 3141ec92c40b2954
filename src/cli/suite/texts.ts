import { placeOf, type TextOrFile } from "../../core/suites/texts.ts";
import { readText } from "../text-file.ts";
import { checkFile } from "../upload.ts";
import { at, type KeyPath, type LoadedSuite, pathIn, shownPath } from "./source.ts";

/** The path of a file that a suite names, as the user would type it here. */
export async function existingFile(source: LoadedSuite, keys: KeyPath, file: string): Promise<string> {
  const path = shownPath(pathIn(source, file));
  source.files.push(pathIn(source, file));
  await at(source, keys, () => checkFile(path));
  return path;
}

export async function textAt(source: LoadedSuite, keys: KeyPath, value: TextOrFile): Promise<string> {
  const place = placeOf(value);
  if ("text" in place) return place.text;
  const path = await existingFile(source, keys, place.file);
  return at(source, keys, () => readText("prompt", path));
}
