import { z } from "zod";
import { Path } from "./programs.ts";

export const TextOrFile = z
  .union([
    z
      .string()
      .describe("The text, or a file's path if it starts with ./ or ../, or is one word that ends in .md or .txt."),
    z.strictObject({ file: Path.describe("The file that holds the text.") }),
    z.strictObject({ text: z.string().describe("The text, even if it looks like a path.") }),
  ])
  .meta({ id: "TextOrFile" });
export type TextOrFile = z.infer<typeof TextOrFile>;

const LOOKS_LIKE_PATH = /^(\.\.?[\\/].+|[^\s{}]+\.(md|txt))$/i;

/** Where a text is kept. */
export function placeOf(value: TextOrFile): { file: string } | { text: string } {
  if (typeof value !== "string") return value;
  return LOOKS_LIKE_PATH.test(value) ? { file: value } : { text: value };
}

/** How a suite writes a text in place. */
export const inlineText = (text: string): string | { text: string } => (LOOKS_LIKE_PATH.test(text) ? { text } : text);
