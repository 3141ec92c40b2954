import { z } from "zod";

const ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";

/** A random id such as `task_3f9k2m7qx0bd`: short enough for a model to copy, and its prefix says what it names. */
export function newId(prefix: string): string {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return `${prefix}_${Array.from(bytes, (byte) => ALPHABET[byte % 32]).join("")}`;
}

/** Safe in a URL path and in a text column of either database. */
export const Id = z.string().regex(/^[\w-]{1,64}$/, "Expected an id: up to 64 letters, digits, _ or -");
