import { humanize } from "./format.ts";

/** What forms call a field, where that is not simply its name in words. By its path, or by the last part of it. */
const LABELS = new Map(
  Object.entries({
    "budget.usd": "The budget in US dollars",
    "budget.tokens": "The budget in tokens",
    "budget.calls": "The budget in calls",
    "default_budget.usd": "The default budget in US dollars",
    "default_budget.tokens": "The default budget in tokens",
    "default_budget.calls": "The default budget in calls",
    api_key: "API key",
    args: "Arguments",
    assistant_model: "Assistant's model",
    base_url: "Address",
    command: "Program",
    concurrency: "Calls at once",
    content: "Message",
    document: "SKILL.md",
    expected: "Expected output",
    header_row: "Line of the header",
    job_concurrency: "Calls at once in a job",
    max_concurrency: "Calls at once",
    max_tokens: "Output limit",
    note: "Reason",
    path: "Folder",
    subagent_model: "Sub-agents' model",
    template: "User message",
    url: "Address",
  }),
);

/** The name that a person knows a field by: `items.2.expected` is "Expected output (entry 3)". */
export function fieldLabel(path: string): string {
  const parts = path.split(".");
  const index = parts.findLast((part) => /^\d+$/.test(part));
  const name = parts.findLast((part) => !/^\d+$/.test(part)) ?? "";
  const label = LABELS.get(path) ?? LABELS.get(name) ?? humanize(name.replace(/_id(s?)$/, "$1"));
  return index === undefined ? label : `${label} (entry ${Number(index) + 1})`;
}
