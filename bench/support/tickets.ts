// The benchmark's dataset: support tickets of about 250 characters, all different, each with a category.

export const CATEGORIES = ["billing", "delivery", "account", "product", "other"];
const WORDS = `my order invoice was charged twice and the parcel never arrived so please refund it before Friday
  because nobody answers when I call about this broken lamp password reset link expired again yesterday`.split(/\s+/);
const WORDS_PER_TICKET = 40;

export const INSTRUCTION = `Classify this support ticket as one of: ${CATEGORIES.join(", ")}. Answer with one word.`;
export const TEMPLATE = `${INSTRUCTION}\n\n{{text}}`;

const categoryOf = (number: number): string => CATEGORIES[number % CATEGORIES.length] ?? "";

function textOf(number: number): string {
  let state = number + 1;
  const words = Array.from({ length: WORDS_PER_TICKET }, () => {
    state = (state * 48_271) % (2 ** 31 - 1);
    return WORDS[state % WORDS.length];
  });
  return `Ticket ${number}: ${words.join(" ")}`;
}

export function ticketsCsv(count: number): string {
  const rows = Array.from({ length: count }, (_, n) => `${textOf(n)},${categoryOf(n)},region-${n % 20}\n`);
  return `text,category,tags\n${rows.join("")}`;
}

/** Wrong for one ticket in ten, so that results have failures too. */
export function answerTo(prompt: string): string {
  const number = Number(prompt.match(/Ticket (\d+)/)?.[1]);
  return number % 10 === 9 ? "unsure" : categoryOf(number);
}

export const rightAnswers = (count: number): number => count - Math.floor(count / 10);
