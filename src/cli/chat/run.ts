import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { formatCeiling, formatSpend } from "../../core/models/format-spend.ts";
import { withClient } from "../connect.ts";
import { budgetOf } from "../flags.ts";
import { note } from "../terminal.ts";
import { checkFile, uploadFile } from "../upload.ts";
import type { ChatFlags } from "./command.ts";
import { converse } from "./session.ts";

/** Returns the exit code. */
export async function runChat(text: string, flags: ChatFlags): Promise<number> {
  for (const path of flags.attach ?? []) await checkFile(path);
  const { model, baseUrl, conversation } = flags;
  const options = { model, baseUrl, recover: conversation !== undefined };
  return withClient(flags, (client) => chat(client, text, flags), options);
}

async function chat(client: Client, text: string, flags: ChatFlags): Promise<number> {
  const budget = budgetOf(flags);
  const earlier = flags.conversation ? await client.call("get_conversation", { id: flags.conversation }) : null;
  if (earlier?.parent_id) throw invalid(`That is a sub-agent. Carry on its parent, ${earlier.parent_id}.`);
  if (!earlier && !flags.model && !(await client.call("get_assistant", {})).model) {
    throw invalid("The assistant has no model yet. Name one with --model PROVIDER/NAME, or pick one in Settings.");
  }
  const { id, seq } = earlier ?? (await client.call("create_conversation", { model: flags.model }));
  let hasBegun = Boolean(earlier);
  try {
    const attachments = [];
    for (const path of flags.attach ?? []) attachments.push((await uploadFile(client, path)).upload.id);
    if (flags.auto) {
      const granted = (await client.call("set_auto_mode", { id, enabled: true, budget })).budget;
      if (granted) note(`The ceiling is ${formatCeiling(granted)}.`);
    }
    return await converse(client, {
      id,
      seenUpTo: seq,
      firstMessage: text,
      attachments,
      budget,
      unattended: Boolean(flags.auto && (text || earlier)),
      onSent() {
        hasBegun = true;
      },
    });
  } finally {
    if (hasBegun) {
      const { spent } = await client.call("get_conversation", { id });
      note(`Spent ${formatSpend(spent)}. To carry on: whetstone chat --conversation ${id}`);
    } else {
      await client.call("delete_conversation", { id });
    }
  }
}
