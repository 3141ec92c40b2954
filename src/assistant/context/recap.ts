import { type Control, isAutonomous } from "../../core/conversation/control.ts";
import { isSpoken } from "../../core/conversation/messages.ts";
import type { Entry } from "../../core/conversation/state.ts";
import { formatCost, formatCount, plural } from "../../core/format.ts";
import { hasEnded, jobTitle } from "../../core/jobs/job.ts";
import type { Grant } from "../../core/models/spend.ts";
import { WEIGHT_PER_TOKEN } from "../../core/models/weight.ts";
import { estimateTokens } from "../../models/index.ts";
import { childRows, controlOf, familyIds } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { clipText } from "../tools/clip.ts";
import { defuse, frame } from "./frames.ts";
import { wordsOf } from "./history.ts";
import { prompt } from "./prompts.ts";

const MOST_ENDED_JOBS = 50;
/** A shorter start of a message says too little. */
const FEWEST_TOKENS = 100;

interface Past {
  /** All that the summary is to stand in for. */
  entries: Entry[];
  /** The sequence number of the model's latest reply. */
  answeredUpTo: number;
  instructionTokens: number;
}

/**
 * Returns the function that makes a summary into the message that replaces the history. Whatever the model can't do
 * without comes from stored state, so that a useless summary loses none of it.
 */
export async function recap(
  services: Services,
  id: string,
  control: Control,
  past: Past,
): Promise<(summary: string) => string> {
  const { jobs, models, platform } = services;
  const { db } = platform.store;
  const started = await jobs.ofConversations(db, await familyIds(db, id));
  const tooOld = new Set(started.filter((job) => hasEnded(job.status)).slice(0, -MOST_ENDED_JOBS));
  const jobLines = started
    .filter((job) => !tooOld.has(job))
    .map((job) => `- ${job.id}, ${jobTitle(job)}: ${job.status}`);
  if (tooOld.size > 0) jobLines.unshift(`- ${plural(tooOld.size, "earlier job")}, which list_jobs shows`);
  const childLines = (await childRows(db, id)).map(
    (row) => `- ${row.id}, ${JSON.stringify(controlOf(row).lineage?.name)}: ${row.state}`,
  );
  const values = {
    instructions: instructionsIn(past),
    jobs: defuse(jobLines.join("\n")) || "None.",
    subagents: defuse(childLines.join("\n")) || "None.",
    mode: isAutonomous(control) ? "on" : "off",
    budget:
      control.grant_id === null
        ? "None has been granted."
        : budgetInWords(await models.grants.get(db, control.grant_id)),
    project: control.project_id ?? "the default one",
  };
  return (summary: string): string => frame("recap", {}, prompt("recap", { ...values, summary: defuse(summary) }));
}

/** Word for word. Where they can't all fit, the first and the newest are kept, and the start of one more. */
function instructionsIn({ entries, answeredUpTo, instructionTokens }: Past): string {
  const all = entries.flatMap((entry) => {
    if (entry.kind !== "message" || !isSpoken(entry.message)) return [];
    const { message, seq } = entry;
    const marks: Record<string, string> = seq > answeredUpTo ? { answered: "no" } : {};
    return { marks, words: message.kind === "user" ? wordsOf(message) : defuse(message.content), shown: "" };
  });
  const byClaim = [...all.slice(0, 1), ...all.slice(1).reverse()];
  let left = instructionTokens;
  for (const message of byClaim) {
    const whole = frame("user_message", message.marks, message.words);
    const size = estimateTokens(whole);
    if (size > left) continue;
    message.shown = whole;
    left -= size;
  }
  const next = byClaim.find(({ shown }) => shown === "");
  if (next && left >= FEWEST_TOKENS) {
    next.shown = frame("user_message", next.marks, clipText(next.words, left * WEIGHT_PER_TOKEN));
  }
  const shown = all.flatMap(({ shown }) => shown || []);
  const missing = all.length - shown.length;
  return [...shown, ...(missing > 0 ? [`(No room for ${plural(missing, "more message")}.)`] : [])].join("\n");
}

export function budgetInWords({ usd, tokens, calls, spent }: Grant): string {
  const left = [
    usd !== null && formatCost(Math.max(0, usd - spent.priced_usd - spent.unconfirmed_usd)),
    tokens !== null && `${formatCount(Math.max(0, tokens - spent.tokens - spent.unconfirmed_tokens))} tokens`,
    calls !== null && plural(Math.max(0, calls - spent.calls - spent.unconfirmed_calls), "call"),
  ];
  return `${left.filter(Boolean).join(" and ")} left, shared with sub-agents and jobs.`;
}
