import type { Client } from "../../core/client.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import type { Optimisation } from "../../core/optimiser/optimisation.ts";
import { note } from "../terminal.ts";
import { checkWritable, readText, writeText } from "../text-file.ts";
import type { Source } from "./source.ts";

/** Refuses `--write` before the search, and not after it has been paid for. */
export async function checkCanWrite({ files, writeInPlace }: Source, parts: string[]): Promise<void> {
  if (parts.length === 0)
    throw invalid("--write writes a text to its file, and this goal changes no text. Leave it out.");
  for (const [part, path] of Object.entries(files)) if (parts.includes(part)) await checkWritable(path);
  const inline = parts.find((part) => !Object.hasOwn(files, part));
  if (inline === undefined || writeInPlace) return;
  throw invalid(
    `--write needs the ${inline} text to come from a file. Use --system-file, --prompt-file or --rubric-file, or name a file in the suite.`,
  );
}

/** Writes each text that a confirmed winner changed. Returns what kept it from that, if anything. */
export async function writeWinner(client: Client, source: Source, report: Optimisation): Promise<string[]> {
  try {
    const paths = await (source.writeInPlace?.(client, report) ?? writeFiles(source, report));
    for (const path of paths) note(`Wrote the winner to ${path}.`);
    return [];
  } catch (error) {
    return [`The winner was not written: ${messageOf(error)} It is kept in the workbench, and --json prints it.`];
  }
}

/** The texts were confirmed together, so none is written unless all can be. */
async function writeFiles({ files }: Source, { baseline, best }: Optimisation): Promise<string[]> {
  const writes = new Map<string, string>();
  for (const [part, path] of Object.entries(files)) {
    const [before = "", after = before] = [baseline.texts[part], best.texts[part]];
    if (after === before) continue;
    const now = await readText("prompt", path);
    if (now.trim() !== before.trim()) throw new Error(`${path} was edited during the search.`);
    if (writes.has(path)) throw new Error(`Two texts share ${path}, and now differ.`);
    // A rubric is stored trimmed, and its file should keep its last line break.
    writes.set(path, now === before ? after : after + now.slice(now.trimEnd().length));
  }
  for (const [path, text] of writes) await writeText(path, text);
  return [...writes.keys()];
}
