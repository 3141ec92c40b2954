import type { Measure } from "../support/bench.ts";
import { timeToShow } from "../support/browser.ts";
import { startWorkbench, untilIdle } from "../support/conversations.ts";
import { under } from "../support/figures.ts";
import { median, repeat } from "../support/samples.ts";

const LAST_MESSAGE = "And that was my last question.";

export const transcript: Measure = async function* (bench) {
  const { server, conversationOf } = await startWorkbench(bench);
  const id = await conversationOf(5000);
  await server.call("send_message", { id, content: LAST_MESSAGE });
  await untilIdle(server, id);
  const times = await repeat(3, () =>
    timeToShow(server, `/conversations/${id}`, "[aria-label=Transcript]", LAST_MESSAGE),
  );
  yield under("Conversation of 5,000 events: its end is shown", median(times), 1000, "ms");
};
