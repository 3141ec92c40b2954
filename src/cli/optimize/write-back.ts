import { invalid, messageOf } from "../../core/errors.ts";
import type { Optimisation } from "../../core/optimiser/optimisation.ts";
import { note } from "../terminal.ts";
import { readText, writeText } from "../text-file.ts";
import type { Source } from "./source.ts";

/** Refuses `--write` before the search, and not after it has been paid for. */
export function requireFiles({ files }: Source, parts: string[]): void {
  if (parts.length === 0)
    throw invalid("--write writes a text to its file, and this goal changes no text. Leave it out.");
  const inline = parts.find((part) => !Object.hasOwn(files, part));
  if (inline === undefined) return;
  throw invalid(
    `--write needs the ${inline} text to come from a file. Use --system-file, --prompt-file or --rubric-file, or name a file in the suite.`,
  );
}

/** Writes each text that the winner changed. Returns false if one could not be written. */
export async function writeWinner({ files }: Source, { baseline, best }: Optimisation): Promise<boolean> {
  const changed = Object.entries(files).flatMap(([part, path]) => {
    const [before, after] = [baseline.texts[part], best.texts[part]];
    return after === undefined || after === before ? [] : { path, before, after };
  });
  try {
    // The texts were confirmed together, so none is written unless all can be.
    const writes = [];
    for (const { path, before = "", after } of changed) {
      const now = await readText("prompt", path);
      if (now.trim() !== before.trim()) throw new Error(`${path} was edited during the search.`);
      // A rubric is stored trimmed, and its file should keep its last line break.
      const text = now === before ? after : after + now.slice(now.trimEnd().length);
      writes.push({ path, text: now.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text });
    }
    for (const { path, text } of writes) {
      await writeText(path, text);
      note(`Wrote the winner to ${path}.`);
    }
    return true;
  } catch (error) {
    note(`The winner was not written: ${messageOf(error)} It is kept in the workbench, and --json prints it.`);
    return false;
  }
}
