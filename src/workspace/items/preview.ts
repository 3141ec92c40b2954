import type { Item, ItemInput } from "../../core/workspace/items.ts";
import { cellText } from "../../core/workspace/template.ts";

const MOST_CHARACTERS = 2000;

/** An item for a listing, with its long texts cut short. */
export function previewOf<T extends Item>(item: T): T & { clipped: boolean } {
  let clipped = false;
  function clip(text: string): string {
    if (text.length <= MOST_CHARACTERS) return text;
    clipped = true;
    return `${text.slice(0, MOST_CHARACTERS).replace(/[\uD800-\uDBFF]$/, "")}…`;
  }
  const clipCell = (value: unknown): unknown =>
    cellText(value).length > MOST_CHARACTERS ? clip(cellText(value)) : value;
  const clipCells = (cells: object) =>
    Object.fromEntries(Object.entries(cells).map(([name, value]) => [name, clipCell(value)]));
  function clipInput(input: ItemInput): ItemInput {
    if (typeof input === "string") return clip(input);
    return Array.isArray(input)
      ? input.map(({ role, content }) => ({ role, content: clip(content) }))
      : clipCells(input);
  }
  const { input, expected, output, metadata } = item;
  const texts = {
    input: clipInput(input),
    expected: expected && clip(expected),
    output: output && clip(output),
    metadata: clipCells(metadata),
  };
  return { ...item, ...texts, clipped };
}
