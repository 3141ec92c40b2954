/** A Chat Completions event whose delta is text and nothing else: what stands before the text, the text, and the rest. */
const TEXT_EVENT = /^(data: \{.*?"delta":\{"content":")((?:[^"\\]|\\.)*)("\}.*)$/;

/**
 * Joins neighbouring events that differ only in their text. An adapter spends as much on each event as on a read, so
 * without this a server that has fallen behind its streams has no way to catch up.
 */
export function joinTextEvents(bytes: Buffer): Buffer {
  // Latin-1 gives every byte back as it was, also where a read ends within a character.
  const events = bytes.toString("latin1").split("\n\n");
  const unfinished = events.pop();
  if (events.length < 2) return bytes;
  const joined: Array<{ before: string; text?: string; after?: string }> = [];
  for (const event of events) {
    const [, before = event, text, after] = TEXT_EVENT.exec(event) ?? [];
    const last = joined.at(-1);
    if (last?.text !== undefined && last.before === before && last.after === after) last.text += text;
    else joined.push({ before, text, after });
  }
  const texts = joined.map(({ before, text = "", after = "" }) => before + text + after);
  return Buffer.from([...texts, unfinished].join("\n\n"), "latin1");
}
