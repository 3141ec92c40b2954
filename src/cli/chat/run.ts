import type { Client } from "../../core/client.ts";
import type { Conversation } from "../../core/conversation/summary.ts";
import { invalid } from "../../core/errors.ts";
import { formatCeiling, formatSpend } from "../../core/models/format-spend.ts";
import { allOf } from "../../core/paging.ts";
import { assistantParametersOf } from "../call-flags.ts";
import { withClient } from "../connect.ts";
import { type BudgetFlags, budgetOf, type DataFlags, type ModelFlags } from "../flags.ts";
import { getNamed } from "../names.ts";
import { note, plainJson } from "../terminal.ts";
import { checkFile, uploadFile } from "../upload.ts";
import { outcomeOf } from "./outcome.ts";
import { converse } from "./session.ts";

export interface ChatFlags extends DataFlags, BudgetFlags, ModelFlags {
  auto?: boolean;
  json?: boolean;
  attach?: string[];
  project?: string;
  conversation?: string;
}

/** Returns the exit code. */
export async function runChat(text: string, flags: ChatFlags): Promise<number> {
  if (flags.json && !(flags.auto && (text || flags.conversation))) {
    throw invalid("--json reports on work that runs by itself. Give --auto too, with a message or --conversation.");
  }
  for (const path of flags.attach ?? []) await checkFile(path);
  const { model, baseUrl, conversation } = flags;
  const options = { model, baseUrl, recover: conversation !== undefined };
  return withClient(flags, (client) => chat(client, text, flags), options);
}

async function chat(client: Client, text: string, flags: ChatFlags): Promise<number> {
  const budget = budgetOf(flags);
  const isEarlier = flags.conversation !== undefined;
  const { id, seq, can_retry } = await (flags.conversation === undefined
    ? begin(client, flags)
    : find(client, flags.conversation));
  let hasBegun = isEarlier;
  try {
    const parameters = assistantParametersOf(flags);
    if (parameters) await client.call("set_conversation_parameters", { id, parameters });
    const attachments = [];
    for (const path of flags.attach ?? []) attachments.push((await uploadFile(client, path)).upload.id);
    if (flags.auto) {
      const granted = (await client.call("set_auto_mode", { id, enabled: true, budget })).budget;
      if (granted) note(`The ceiling is ${formatCeiling(granted)}.`);
      if (can_retry && !text) await client.call("retry_conversation", { id });
    }
    const { code, state } = await converse(client, {
      id,
      seenUpTo: seq,
      firstMessage: text,
      attachments,
      budget,
      words: flags.json ? process.stderr : process.stdout,
      unattended: Boolean(flags.auto && (text || isEarlier)),
      onSent() {
        hasBegun = true;
      },
    });
    if (!hasBegun && !process.stdin.isTTY)
      throw invalid("There was no message. Give one as an argument, or on standard input.");
    if (flags.json) console.log(plainJson(await outcomeOf(client, id, state)));
    return code;
  } finally {
    if (hasBegun) {
      const { spent } = await client.call("get_conversation", { id });
      const atMost = formatCeiling({ usd: spent.unconfirmed_usd, tokens: spent.unconfirmed_tokens });
      note(
        `Spent ${formatSpend(spent)}${atMost && `, and up to ${atMost} unconfirmed`}. To carry on: whetstone chat --conversation ${id}`,
      );
    } else {
      await client.call("delete_conversation", { id });
    }
  }
}

async function begin(client: Client, { model, project }: ChatFlags): Promise<Conversation> {
  if (!model && !(await client.call("get_assistant", {})).model) {
    throw invalid("The assistant has no model yet. Name one with --model PROVIDER/NAME, or pick one in Settings.");
  }
  const projects = () => allOf((cursor) => client.call("list_projects", { cursor }));
  const project_id = project === undefined ? undefined : getNamed("project", await projects(), project).id;
  return client.call("create_conversation", { model, project_id });
}

async function find(client: Client, id: string): Promise<Conversation> {
  const conversation = await client.call("get_conversation", { id });
  if (conversation.parent_id) throw invalid(`That is a sub-agent. Carry on its parent, ${conversation.parent_id}.`);
  return conversation;
}
