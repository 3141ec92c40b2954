import type { Client } from "../../core/client.ts";
import type { ConversationState } from "../../core/conversation/state.ts";
import { isJsonObject } from "../../core/json.ts";

/** What `--json` prints. The verdict is read from the store, whatever the model made of it. */
export async function outcomeOf(client: Client, id: string, { entries }: ConversationState): Promise<object> {
  const replies = entries.filter((entry) => entry.kind === "reply");
  const comparisons = [];
  for (const { name, result } of replies.flatMap(({ calls }) => calls)) {
    if (name !== "compare_run_configs" || result?.status !== "ok" || !isJsonObject(result.output)) continue;
    comparisons.push(await client.call("get_comparison", { id: String(result.output.id) }));
  }
  const { spent } = await client.call("get_conversation", { id });
  return { conversation_id: id, answer: replies.at(-1)?.text ?? null, comparisons, spent };
}
