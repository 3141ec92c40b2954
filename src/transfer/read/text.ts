import { setImmediate } from "node:timers/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { codeOf, invalid } from "../../core/errors.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Source } from "./table.ts";

const PIECE_BYTES = 64 * 1024;

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw invalid(`There is no encoding ${JSON.stringify(encoding)}. Try windows-1252, utf-16le or shift_jis.`);
  }
}

/** A file's text in small pieces, with a turn of the event loop after each. */
export async function* decode(source: Source, encoding = "UTF-8"): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of source.read()) {
      // The Encoding Standard's own rule: a byte-order mark overrides the label.
      decoder ??= decoderFor(getBOMEncoding(chunk) ?? encoding);
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        yield decoder.decode(chunk.subarray(at, at + PIECE_BYTES), { stream: true });
        await setImmediate();
      }
    }
    yield decoder?.decode() ?? "";
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw error;
    throw invalid(
      `${source.name} is not ${encoding} text. Save it as UTF-8, or set the encoding: spreadsheets on Windows often write windows-1252.`,
    );
  }
}

export const countBreaks = (text: string): number => text.match(/\r\n?|\n/g)?.length ?? 0;

/** Takes pieces until `enough` of them are in hand. `all` starts again from the first. */
export async function peek<T>(
  pieces: AsyncIterable<T>,
  enough: (start: T[]) => boolean,
): Promise<{ start: T[]; ended: boolean; all: AsyncIterable<T> }> {
  const rest = pieces[Symbol.asyncIterator]();
  const start: T[] = [];
  let ended = false;
  while (!ended && !enough(start)) {
    const next = await rest.next();
    if (next.done) ended = true;
    else start.push(next.value);
  }
  async function* all(): AsyncGenerator<T> {
    yield* yieldBetween(start);
    yield* { [Symbol.asyncIterator]: () => rest };
  }
  return { start, ended, all: all() };
}

/** Enough of a text's start to tell its format, separator and header. */
export const peekText = (text: AsyncIterable<string>): ReturnType<typeof peek<string>> =>
  peek(text, (pieces) => pieces.reduce((length, piece) => length + piece.length, 0) > PIECE_BYTES);
