import { clip } from "../../core/format.ts";
import type { Item, ItemInput } from "../../core/workspace/items.ts";
import { cellText } from "../../core/workspace/template.ts";

const MOST_CHARACTERS = 2000;

/** An item for a listing, with its long texts cut short. */
export function previewOf<T extends Item>(item: T): T & { clipped: boolean } {
  let clipped = false;
  function shorten(text: string): string {
    clipped ||= text.length > MOST_CHARACTERS;
    return clip(text, MOST_CHARACTERS);
  }
  const clipCell = (value: unknown): unknown =>
    cellText(value).length > MOST_CHARACTERS ? shorten(cellText(value)) : value;
  const clipCells = (cells: object) =>
    Object.fromEntries(Object.entries(cells).map(([name, value]) => [name, clipCell(value)]));
  function clipInput(input: ItemInput): ItemInput {
    if (typeof input === "string") return shorten(input);
    return Array.isArray(input) ? input.map((turn) => ({ ...turn, content: shorten(turn.content) })) : clipCells(input);
  }
  const { input, expected, output, metadata } = item;
  const texts = {
    input: clipInput(input),
    expected: expected && shorten(expected),
    also_accepted: item.also_accepted.map(shorten),
    output: output && shorten(output),
    metadata: clipCells(metadata),
  };
  return { ...item, ...texts, clipped };
}
