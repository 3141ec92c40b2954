/** English takes about four bytes a token, and JSON about three. Many tokenizers take digits one by one. */
export const WEIGHT_PER_TOKEN = 3;

function weightOfUnit(code: number): number {
  if (code >= 0x30 && code <= 0x39) return WEIGHT_PER_TOKEN;
  if (code < 0x80) return 1;
  const isHalfOfPair = code >= 0xd800 && code <= 0xdfff;
  return code < 0x800 || isHalfOfPair ? 2 : 3;
}

/** The room that a text takes in a model's window, in characters of English. Chinese and figures take thrice their length. */
export function weightOf(text: string): number {
  let weight = 0;
  for (let index = 0; index < text.length; index++) weight += weightOfUnit(text.charCodeAt(index));
  return weight;
}

/** The longest start of a text that weighs at most `most`. It parts no surrogate pair. */
export function startWithin(text: string, most: number): string {
  let weight = 0;
  for (let index = 0; index < text.length; index++) {
    weight += weightOfUnit(text.charCodeAt(index));
    if (weight > most) return text.slice(0, index).replace(/[\ud800-\udbff]$/, "");
  }
  return text;
}
