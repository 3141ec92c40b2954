/**
 * A simulated task whose prompts have a known true score. It compares search strategies, and says nothing about any
 * real model.
 *
 * Tickets have a topic, a plan and a channel. Each topic belongs to a queue, and some have an exception for one plan.
 * A few labels are wrong. The "task" model follows the most specific rule in its prompt, less surely the longer the
 * prompt is, and otherwise guesses. The "reflector" model writes a rule for each failure that it is shown. That rule
 * can be too wide, too narrow or about the wrong thing, and is right more often if other tickets of the topic are shown
 * too, passing ones included. Sometimes it drops a rule, or adds advice that says nothing.
 */
import { hash } from "node:crypto";
import { Split } from "../../src/core/schemas.ts";

export interface Ticket {
  id: number;
  topic: number;
  plan: string;
  channel: string;
}

export interface Row {
  text: string;
  label: string;
  split: Split;
}

interface Rule {
  topic: number;
  /** A plan or a channel. */
  only?: string;
  queue: string;
}

export interface DeskOptions {
  topics: number;
  /** How often the reflector finds the right rule from one ticket. */
  skill: number;
  wrongLabels: number;
  /** Whether the task model obeys rules at all. Without that no prompt is better, though each gives other answers. */
  obeys: boolean;
  splits: { train: number; val: number; test: number };
}

export const DEFAULT_DESK: DeskOptions = {
  topics: 30,
  skill: 0.5,
  wrongLabels: 0.05,
  obeys: true,
  splits: { train: 300, val: 200, test: 200 },
};

const QUEUES = ["billing", "accounts", "shipping", "security", "sales", "repairs"];
const PLANS = ["free", "team", "enterprise"];
const CHANNELS = ["email", "chat", "phone"];
const OPENING = `Route the ticket to one of these queues: ${QUEUES.join(", ")}. Answer with the queue alone.`;
const ADVICE = "Read the whole ticket with care before you decide.";
const RULE_ENDING = /^(?: from (\w+))? to (\w+)\./;
const TICKET = /Ticket (\d+):/g;

export type Desk = ReturnType<typeof createDesk>;

export function createDesk(seed: number, changes: Partial<DeskOptions> = {}) {
  const { topics, skill, wrongLabels, obeys, splits } = { ...DEFAULT_DESK, ...changes };
  const chance = (...keys: unknown[]): number =>
    Number.parseInt(hash("md5", `${seed}/${keys.join("/")}`).slice(0, 8), 16) / 2 ** 32;
  const pick = (from: string[], ...keys: unknown[]): string => from[Math.floor(chance(...keys) * from.length)] ?? "";
  const otherQueue = (queue: string, ...keys: unknown[]): string =>
    pick(
      QUEUES.filter((other) => other !== queue),
      ...keys,
    );

  // Squaring makes the first topics common and the last rare.
  const shareOf = (topic: number): number => Math.sqrt((topic + 1) / topics) - Math.sqrt(topic / topics);
  const ticketOf = (id: number): Ticket => ({
    id,
    topic: Math.floor(chance("topic", id) ** 2 * topics),
    plan: pick(PLANS, "plan", id),
    channel: pick(CHANNELS, "channel", id),
  });

  function trueRule({ topic, plan }: Omit<Ticket, "id">): Rule {
    const queue = pick(QUEUES, "queue", topic);
    const isException = chance("has exception", topic) < 0.4 && plan === pick(PLANS, "exception", topic);
    return isException ? { topic, only: plan, queue: otherQueue(queue, "instead", topic) } : { topic, queue };
  }

  function labelOf(ticket: Ticket): string {
    const { queue } = trueRule(ticket);
    return chance("mislabelled", ticket.id) < wrongLabels ? otherQueue(queue, "label", ticket.id) : queue;
  }

  const rulesIn = (prompt: string, topic: number): Rule[] =>
    prompt
      .split(`\nSend topic ${topic} tickets`)
      .slice(1)
      .map((rest) => {
        const [, only, queue = ""] = RULE_ENDING.exec(rest) ?? [];
        return { topic, only, queue };
      });

  /** The answer that the task model means to give, and how often it does. Otherwise it names any queue. */
  function intent(prompt: string, ticket: Omit<Ticket, "id">): { queue: string; sure: number } {
    const { topic, plan, channel } = ticket;
    const rules = obeys ? rulesIn(prompt, topic) : [];
    const rule = rules.findLast(({ only }) => only === plan || only === channel) ?? rules.findLast(({ only }) => !only);
    const distraction = obeys ? 0.002 * prompt.trim().split("\n").length : 0;
    if (rule) return { queue: rule.queue, sure: 0.97 - distraction };
    const usual = pick(QUEUES, "queue", topic);
    const queue = chance("knows", topic) < 0.55 ? usual : otherQueue(usual, "guess", topic);
    return { queue, sure: 0.8 - distraction };
  }

  function answer(prompt: string, ticket: Ticket): string {
    const { queue, sure } = intent(prompt, ticket);
    const draw = [prompt.trim(), ticket.id];
    return chance("attends", ...draw) < sure ? queue : pick(QUEUES, "slip", ...draw);
  }

  const ticketsIn = (text: string): Ticket[] =>
    [...new Set([...text.matchAll(TICKET)].map(([, id]) => Number(id)))].map(ticketOf);

  function ruleFrom(ticket: Ticket, shown: Ticket[], draw: string): Rule {
    const [{ topic, plan, channel }, queue] = [ticket, labelOf(ticket)];
    const evidence = shown.filter((other) => other.topic === topic).length;
    if (chance("sees", draw, ticket.id) < 1 - (1 - skill) ** evidence) return { ...trueRule(ticket), queue };
    return { topic, queue, only: pick(["", plan, channel], "scope", draw, ticket.id) || undefined };
  }

  let reflections = 0;
  function reflect(request: string): string {
    const draw = String(++reflections);
    const prompt = /```\n([\s\S]*?)\n```/.exec(request)?.[1] ?? OPENING;
    const shown = ticketsIn(request);
    const failures = shown.filter((ticket) => answer(prompt, ticket) !== labelOf(ticket));
    const lines = prompt.trim().split("\n");
    if (lines.length > 1 && chance("drops", draw) < 0.2) {
      lines.splice(1 + Math.floor(chance("which", draw) * (lines.length - 1)), 1);
    }
    for (const { topic, only, queue } of failures.slice(0, 4).map((ticket) => ruleFrom(ticket, shown, draw))) {
      const line = `Send topic ${topic} tickets${only ? ` from ${only}` : ""} to ${queue}.`;
      if (!lines.includes(line)) lines.push(line);
    }
    if (chance("rambles", draw) < 0.3) lines.push(ADVICE);
    return `\`\`\`\n${lines.join("\n")}\n\`\`\``;
  }

  /** The share of all possible tickets that the prompt sends to their right queue. */
  function truth(prompt: string): number {
    let score = 0;
    for (let topic = 0; topic < topics; topic++) {
      for (const ticket of PLANS.flatMap((plan) => CHANNELS.map((channel) => ({ topic, plan, channel })))) {
        const { queue, sure } = intent(prompt, ticket);
        const right = (queue === trueRule(ticket).queue ? sure : 0) + (1 - sure) / QUEUES.length;
        score += (right * shareOf(topic)) / (PLANS.length * CHANNELS.length);
      }
    }
    return score;
  }

  const names = Split.options.flatMap((split) => Array<Split>(splits[split]).fill(split));
  const rows = names.map((split, index): Row => {
    const ticket = ticketOf(seed * 10_000 + index);
    const { id, topic, plan, channel } = ticket;
    return { text: `Ticket ${id}: topic ${topic} on the ${plan} plan by ${channel}`, label: labelOf(ticket), split };
  });

  return {
    prompt: OPENING,
    rows,
    truth,
    reply(model: string, system: string, user: string): string {
      const [ticket] = ticketsIn(user);
      return model === "reflector" || !ticket ? reflect(user) : answer(system, ticket);
    },
  };
}
