import type { Mapping } from "./imports.ts";

/**
 * What becomes of the assistant's turn that ends a chat. It is the logged output where the chats' column is mapped as
 * that too, and otherwise the expected output, unless another column is.
 */
export function roleOfLastTurn({ input, expected, output }: Mapping): "output" | "expected" | "input" {
  if (input.length === 1 && input[0] === output) return "output";
  return expected === null ? "expected" : "input";
}
