import type { Client } from "../../core/client.ts";
import type { ConversationState } from "../../core/conversation/state.ts";
import { isJsonObject } from "../../core/json.ts";
import { reportJson } from "../optimize/report.ts";

/** What `--json` prints. The verdict is read from the store, whatever the model made of it. */
export async function outcomeOf(client: Client, id: string, { entries }: ConversationState): Promise<object> {
  const replies = entries.filter((entry) => entry.kind === "reply");
  const comparisons = [];
  const optimisations = [];
  for (const { name, result } of replies.flatMap(({ calls }) => calls)) {
    if (result?.status !== "ok" || !isJsonObject(result.output)) continue;
    let id = name === "compare_run_configs" ? String(result.output.id) : undefined;
    if (name === "start_optimisation") {
      const report = await client.call("get_optimisation", { id: String(result.output.job_id) });
      optimisations.push(await reportJson(client, report));
      id = report.comparison?.comparison_id ?? undefined;
    }
    if (id) comparisons.push(await client.call("get_comparison", { id }));
  }
  const { spent } = await client.call("get_conversation", { id });
  return { conversation_id: id, answer: replies.at(-1)?.text ?? null, comparisons, optimisations, spent };
}
