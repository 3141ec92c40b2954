/** Digits, with any group separators, decimals and exponent. */
const DIGITS = String.raw`(?:\d{1,3}(?:[ \u00A0\u2009\u202F'’]\d{3}(?!\d))+(?:[,.]\d+)?|\d+(?:[,.]\d+)*|(?<![\p{L}\p{N}.])\.\d+)(?:e[-+]?\d{1,3}\b)?`;
/** After a digit or a word, as in "10-12" or "GPT-4", a dash is a hyphen. Scripts without spaces are the exception. */
const MINUS = String.raw`(?:(?<![\p{N}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}])-|\bnegative\s|负|負)[$€£¥]?`;
/** Stands for a root, π or any other formula whose value is not worked out. */
const FORMULA = "√";
const TERM = `(?:${DIGITS}|${FORMULA})`;

const SCALES: Record<string, number> = {
  hundred: 2,
  thousand: 3,
  million: 6,
  billion: 9,
  trillion: 12,
  十: 1,
  百: 2,
  千: 3,
  万: 4,
  亿: 8,
  億: 8,
};
/** Chinese and Japanese scales multiply, as in 千万. 千克 (kg), 千米 (km) and 百分点 (percentage point) are units. */
const HAN_SCALE = "(?:[十万亿億]|百(?!分)|千(?![克米瓦卡]))";

/** A number with all that belongs to it, so that the 2 of 1/2, 10:02 or √2 is never read by itself. */
const EXPRESSION = new RegExp(
  String.raw`(?<minus>${MINUS})?(?:(?<whole>\d{1,15}) (?=\d{1,2}/\d))?` +
    String.raw`(?<body>${TERM}(?:(?:[/:^]-?|(?<=${FORMULA})|(?=${FORMULA})|(?<=\d)${HAN_SCALE}{1,2}(?=\d))${TERM})*)` +
    String.raw`(?: ?[×x*·] ?10\^(?<power>-?\d{1,3})| ?(?<scale>(?: ?(?:hundred|thousand|[mb]illion|trillion)\b|${HAN_SCALE}){1,3}))?`,
  "giu",
);

const BRACED = String.raw`\{(?:[^{}]|\{[^{}]{0,100}\}){0,100}\}`;

/** Full-width digits, ½ and 10³. */
const asAscii = (text: string): string =>
  text
    .replace(/[０-９．－]/g, (wide) => wide.normalize("NFKC"))
    .replace(/(?<=\d)(?=[¼-¾⅐-⅞])/g, " ")
    .replace(/[¼-¾⅐-⅞]/g, (fraction) => fraction.normalize("NFKC"))
    .replaceAll("⁄", "/")
    .replace(/(?<=\d)⁻?[⁰¹²³⁴-⁹]+/g, (power) => `^${power.normalize("NFKC")}`);

/** Rewrites LaTeX as plain text, in this order. */
const REWRITES: Array<[RegExp, string]> = [
  [/−|–(?=[\d.$])|(?<=[={$] ?)- /g, "-"],
  [/\{([,.])\}|([,.])\\!/g, "$1$2"],
  [/(?<=\d)，(?=\d{3}(?!\d))/g, ","],
  [/(?<=\d)\*\*(?=-?\d)/g, "^"],
  // With no currency sign the letter must touch the number, since 5 K, 1.2 M and 3m are units.
  [/(?<![\p{L}\d,.])(\d[\d,.]{0,20})[kK](?![\p{L}\p{N}])/gu, "$1 thousand"],
  [/(?<![\p{L}\d,.])(\d[\d,.]{0,20})M(?![\p{L}\p{N}])/gu, "$1 million"],
  [/(?<![\p{L}\d,.])(\d[\d,.]{0,20})(?:B| ?bn)(?![\p{L}\p{N}])/gu, "$1 billion"],
  [/([$€£¥][\d,.]{1,20})k\b/gi, "$1 thousand"],
  [/([$€£¥][\d,.]{1,20})m\b/gi, "$1 million"],
  [/([$€£¥][\d,.]{1,20})bn?\b/gi, "$1 billion"],
  [/\\[,;:! ]/g, " "],
  [/(?<=\d) ?(?=\\[cdt]?frac)/g, " "],
  [/-(\\[cdt]?frac\{)-/g, "$1"],
  [/\\[cdt]?frac ?(?:\{ ?(-?[\d.,]+) ?\}|(\d)) ?(?:\{ ?(-?[\d.,]+) ?\}|(\d))/g, "$1$2/$3$4"],
  [/(?<=\d)(?: \/ | ?\\over ?)(?=-?\d)/g, "/"],
  // The denominator comes first.
  [/(\d{1,15})分之(\d+)/g, "$2/$1"],
  [/分之(?=\d)/g, FORMULA],
  [/(?:\\|\b)sqrt ?(?:\([^()]{0,100}\)|(?=\d))|√ ?\([^()]{0,100}\)/g, FORMULA],
  [
    new RegExp(String.raw` ?\\(?:[cdt]?frac|sqrt|overline|binom)(?:\[\d\])?(?:${BRACED}){0,2}| ?\\pi\b|π`, "g"),
    FORMULA,
  ],
  [/\\(?:times|cdot)(?![a-z])/g, "×"],
  [/\^ ?[{(]\+?(-?\d+)[})]/g, "^$1"],
  // Any other exponent with a digit in it, as in 2^{n+1}.
  [/(?<=\d)\^ ?[{(][^\d{}()]{0,100}\d[^{}()]{0,100}[})]/g, `^${FORMULA}`],
  // The power of a unit or the index of a variable, as in m^2 and x_1.
  [/(?<=[\p{L}}])(?:\^-?\d+|_\{\d+\}|(?<!\p{L}{2})_\d+)/gu, ""],
  [/\\(?=\$)|(?<=-)\\[a-z]+\{?/gi, ""],
  [/\\[a-z]+\{?/gi, " "],
  [/ {2,}/g, " "],
];

/**
 * The last number in a text, as models write numbers in prose and in LaTeX; null if there is none. Its `value` is plain
 * digits, kept as text so that a long one loses none. That is null for a date, a time or a formula.
 */
export function lastNumber(text: string): { value: string | null } | null {
  const plain = REWRITES.reduce((rewritten, [pattern, to]) => rewritten.replace(pattern, to), asAscii(text));
  const last = [...plain.matchAll(EXPRESSION)].at(-1);
  if (!last) return null;
  const { minus, whole, body = "", power, scale } = last.groups ?? {};
  const size = evaluate(body, whole);
  if (size === null) return { value: null };
  const scales = scale?.toLowerCase().match(/[a-z]+|\S/g);
  const exponent = power ?? scales?.reduce((sum, word) => sum + (SCALES[word] ?? 0), 0);
  const scaled = exponent === undefined ? size : Number(`${size}e${exponent}`);
  const value = `${minus ? "-" : ""}${scaled}`.replace("--", "");
  return { value: Number.isNaN(Number(value)) ? null : value };
}

/** A plain number, a fraction with its whole part, or a power. */
function evaluate(body: string, whole: string | undefined): string | null {
  const [left = "", operator, right = "", ...more] = body.split(/([/:^√十百千万亿億])/);
  if (operator === undefined) return plainDigits(left);
  if (more.length > 0 || (operator !== "/" && operator !== "^")) return null;
  const [a, b] = [Number(plainDigits(left)), Number(plainDigits(right))];
  const value = operator === "/" ? Number(whole ?? 0) + a / b : a ** b;
  return Number.isFinite(value) ? String(value) : null;
}

const plainDigits = (written: string): string => written.replace(/[\s'’]/g, "").replace(/^-?[\d,.]+/, withoutGrouping);

/** A comma groups thousands where it can, as in 1,234 or 1,23,456. Otherwise it is a decimal comma, or parts a list. */
function withoutGrouping(written: string): string {
  if (/^-?[1-9]\d*(,\d{2,3})*,\d{3}(\.\d+)?$/.test(written)) return written.replaceAll(",", "");
  if (/^-?(\d+,\d+|\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,})$/.test(written)) {
    return written.replaceAll(".", "").replace(",", ".");
  }
  return /^-?(\d*\.)?\d+$/.test(written) ? written : (/(\d*\.)?\d+$/.exec(written.slice(-400))?.[0] ?? written);
}

export function numbersAgree(a: string, b: string, tolerance: number): boolean {
  const [x, y] = [Number(a), Number(b)];
  if (tolerance === 0 && !Number.isSafeInteger(Math.trunc(x))) return a === b || (x === y && /[.e]/i.test(a + b));
  // 1.1 - 1.0 is a little over 0.1 in binary.
  const slack = tolerance > 0 ? 4 * Number.EPSILON * Math.max(Math.abs(x), Math.abs(y)) : 0;
  return Math.abs(x - y) <= tolerance + slack;
}
