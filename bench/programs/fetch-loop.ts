// The baseline: sends the requests that an eval of the file would, stores nothing, and prints how many came back right.
import { readFileSync } from "node:fs";
import { INSTRUCTION } from "../support/tickets.ts";

const [file = "", url, model, concurrency] = process.argv.slice(2);
const rows = readFileSync(file, "utf8").trimEnd().split("\n").slice(1).values();
let right = 0;

async function lane(): Promise<void> {
  for (const row of rows) {
    const [text, category] = row.split(",");
    const messages = [{ role: "user", content: `${INSTRUCTION}\n\n${text}` }];
    const response = await fetch(`${url}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model, max_tokens: 4096, messages }),
    });
    const { choices } = await response.json();
    if (choices[0].message.content === category) right++;
  }
}

await Promise.all(Array.from({ length: Number(concurrency) }, lane));
console.log(right);
