import { type Passage, sharedWords } from "./search.ts";

const { BOT_MODEL, BOT_BASE_URL = "https://api.openai.com/v1", BOT_API_KEY = "" } = process.env;

/** Asks the model that BOT_MODEL names, or else a stand-in that needs no key. */
export async function complete(
  prompt: string,
  question: string,
  passages: Passage[],
  signal?: AbortSignal,
): Promise<string> {
  if (!BOT_MODEL) return standIn(prompt, question, passages);
  const quoted = passages.map(({ source, text }) => `[${source}] ${text}`).join("\n");
  const messages = [
    { role: "system", content: prompt },
    { role: "user", content: `${quoted}\n\n${question}` },
  ];
  const response = await fetch(`${BOT_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${BOT_API_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: BOT_MODEL, messages }),
    signal,
  });
  // Whetstone tries again later where an error's status is 429.
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return (await response.json()).choices[0].message.content;
}

/** Repeats the best passage. It follows two kinds of instruction: to skip archived passages, and to admit ignorance. */
function standIn(prompt: string, question: string, passages: Passage[]): string {
  const skipsArchived = /archived|outdated|out of date/i.test(prompt);
  const best = passages.find(({ source }) => !(skipsArchived && source.includes("archived")));
  const admitsIgnorance = /(don.t|do not) know/i.test(prompt);
  return !best || (admitsIgnorance && sharedWords(question, best) < 2) ? "I don't know." : best.text;
}
