const COMMON = new Set(
  `a about after again all already also am an and another any are as at be because been before being both but by
  can could did do does each even ever every for from get go going got had has have he hello her here hi him his how i
  if in into is it its just like me more much must my need no not now of off on once one only or other our out
  over please really said same says she should since so some still than that the their them then there these
  they thing things this those though three to too two up us very want was we were what when where whether which while
  who why will with would yet you your`.split(/\s+/),
);

/** In lower case. `card_arrival` is two words, and "doesn't" is none. */
export const wordsOf = (text: string): string[] =>
  text
    .toLowerCase()
    .replace(/\b\p{L}+n['’]t|['’]\p{L}+/gu, "")
    .match(/\p{L}[\p{L}\p{N}]+/gu) ?? [];

/** Whether a word says little of what a text is about. */
export const isCommon = (word: string): boolean => COMMON.has(word);

/** Crude, but it makes one word of "charge", "charges", "charged" and "charging". */
export const stemOf = (word: string): string =>
  word.replace(/(?<=...)(ing|ed|es|s|e|y)$/, "").replace(/(?<=..)(.)\1$/, "$1");
