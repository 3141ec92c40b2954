import type { Client } from "../../core/client.ts";
import type { Control } from "../../core/conversation/control.ts";
import type { Approval, Consent } from "../../core/conversation/events.ts";
import { oneLine, plural } from "../../core/format.ts";
import { formatCeiling, formatQuote } from "../../core/models/format-spend.ts";
import type { Budget } from "../../core/schemas.ts";

export interface Question {
  /** The same for as long as it is the same question. */
  key: string;
  lines: string[];
  prompt: string;
  answer(yes: boolean): Promise<unknown>;
}

/** Only a plain yes grants anything. Undefined for what is neither yes nor no. */
export function readYesOrNo(text: string): boolean | undefined {
  if (/^y(es)?$/i.test(text.trim())) return true;
  return /^(no?)?$/i.test(text.trim()) ? false : undefined;
}

/** Returns a function that gives the conversation's open question. `budget` replaces the one that consent proposes. */
export function questioner(
  client: Client,
  id: string,
  budget: Budget | undefined,
): (control: Control) => Question | null {
  /** A batch is asked call by call, and decided as a whole. */
  let batch = { id: "", decisions: new Map<string, boolean>() };

  function aboutApproval({ batch_id, calls }: Approval): Question | null {
    if (batch.id !== batch_id) batch = { id: batch_id, decisions: new Map() };
    const { decisions } = batch;
    const call = calls[decisions.size];
    if (!call) return null;
    return {
      key: `${batch_id} ${call.call_id}`,
      lines: [oneLine(call.proposal.summary), formatQuote(call.proposal)],
      prompt: `Approve${calls.length > 1 ? ` (${decisions.size + 1} of ${calls.length})` : ""}?`,
      async answer(yes) {
        decisions.set(call.call_id, yes);
        if (decisions.size < calls.length) return;
        const all = Object.fromEntries(decisions);
        decisions.clear();
        await client.call("decide_approvals", { id, batch_id, decisions: all });
      },
    };
  }

  function aboutConsent(consent: Consent): Question {
    const granted = budget ?? consent.budget;
    return {
      key: consent.id,
      ...wordsOf(consent, formatCeiling(granted)),
      answer: (accept) => client.call("answer_consent", { id, consent_id: consent.id, accept, budget: granted }),
    };
  }

  return ({ consents: [consent], approval }) => (consent ? aboutConsent(consent) : approval && aboutApproval(approval));
}

function wordsOf(consent: Consent, ceiling: string): Pick<Question, "lines" | "prompt"> {
  switch (consent.kind) {
    case "auto":
      return {
        lines: [
          `The assistant asks for auto mode${consent.reason ? `: ${oneLine(consent.reason)}` : "."}`,
          "It would start jobs and sub-agents without asking.",
        ],
        prompt: `Turn it on, for at most ${ceiling}?`,
      };
    case "subagents":
      return {
        lines: [
          `The assistant asks for ${plural(consent.children.length, "sub-agent")}. They start jobs without asking.`,
          ...consent.children.map(({ name, prompt }) => `  ${oneLine(name)}: ${oneLine(prompt)}`),
        ],
        prompt: `Start, for at most ${ceiling}?`,
      };
    case "budget":
      return { lines: [oneLine(consent.reason)], prompt: `Add ${ceiling} to the budget?` };
  }
}
