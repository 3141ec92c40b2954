const LOCALE = "en-US";
const UNKNOWN = "–";

const whole = new Intl.NumberFormat(LOCALE);
const compact = new Intl.NumberFormat(LOCALE, { notation: "compact", maximumFractionDigits: 1 });
const cents = new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD" });
const threeDigits = new Intl.NumberFormat(LOCALE, { style: "currency", currency: "USD", maximumSignificantDigits: 3 });
const list = new Intl.ListFormat(LOCALE);
const day = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" });
const moment = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "short" });
const time = new Intl.DateTimeFormat(LOCALE, { timeStyle: "medium" });

export const formatCount = (count: number): string => whole.format(count);

/** 12.3K, for tokens and other counts whose last digits don't matter. */
export const formatCompact = (count: number): string => compact.format(count);

/** "1 item", "1,272 items". */
export const plural = (count: number, one: string, many = `${one}s`): string =>
  `${formatCount(count)} ${count === 1 ? one : many}`;

/** In cents, or to three significant digits where those show more: $12.35, $0.50, $0.0104. Unknown is never zero. */
export function formatCost(usd: number | null): string {
  if (usd === null) return "Unknown";
  const precise = threeDigits.format(usd);
  return /\.\d{3}/.test(precise) ? precise : cents.format(usd);
}

export const formatPercent = (share: number | null, digits = 1): string =>
  share === null ? UNKNOWN : `${(share * 100).toFixed(digits)}%`;

export function formatDuration(ms: number | null): string {
  if (ms === null) return UNKNOWN;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 9_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const formatMoment = (at: number): string => moment.format(at);

export const formatTime = (at: number): string => time.format(at);

export function formatAgo(at: number, now = Date.now()): string {
  const minutes = Math.floor((now - at) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : day.format(at);
}

/** "overall_rating" becomes "Overall rating". */
export function humanize(name: string): string {
  const words = name.replace(/[_-]+/g, " ").trim() || name;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** At most `length` characters, the last of them an ellipsis where some were left off. */
export const clip = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** "a, b, and c". */
export const formatList = (words: string[]): string => list.format(words);

/** For a text that is about to be put inside double quotation marks. */
export const withSingleQuotes = (text: string): string => text.replaceAll('"', "'");
