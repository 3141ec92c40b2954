// Scores a system text on a CSV of text and category by calling the server itself, with no code of Whetstone's.
// Usage: node direct-score.js BASE_URL MODEL FILE SYSTEM_TEXT
import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";

const [url, model, file, system] = process.argv.slice(2);
const rows = parse(readFileSync(file), { columns: true });
let right = 0;
for (const { text, category } of rows) {
  const response = await fetch(`${url}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      model,
      messages: [
        { role: "system", content: system },
        { role: "user", content: text },
      ],
      temperature: 0,
      max_tokens: 16,
      chat_template_kwargs: { enable_thinking: false },
    }),
  });
  const { choices } = await response.json();
  if (choices[0].message.content.trim() === category) right++;
}
console.log(right / rows.length);
