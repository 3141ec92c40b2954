import type { Measure } from "../support/bench.ts";
import { newConversation, startWorkbench } from "../support/conversations.ts";
import { atMost } from "../support/figures.ts";
import { byTurns, median } from "../support/samples.ts";

/** Enough for the long conversation's context to fill up and be summarised, so that every size of it counts. */
const TURNS = 40;

/** Our own time runs from the model's tool call to the request that has its result, as the model server sees them. */
export const rounds: Measure = async function* (bench) {
  const { server, model, takeTurn, conversationOf } = await startWorkbench(bench);
  const long = await conversationOf(10_000);

  async function gapsOfTurn(id: string): Promise<number[]> {
    await model.ask("gaps");
    await takeTurn(id);
    return model.ask("gaps");
  }
  const [late, early] = await byTurns(
    TURNS,
    () => gapsOfTurn(long),
    async () => gapsOfTurn(await newConversation(server)),
  );
  const baseline = { name: "a new conversation", value: median(early.flat()), unit: "ms" as const };
  yield atMost("Own time per round after 10,000 events", median(late.flat()), 2, baseline);
};
