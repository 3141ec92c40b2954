import { get } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { requestFor } from "../../src/core/client.ts";
import type { Delta } from "../../src/core/conversation/draft.ts";
import type { Measure } from "../support/bench.ts";
import { assistantFlags, newConversation, untilIdle } from "../support/conversations.ts";
import { under } from "../support/figures.ts";
import { startModel } from "../support/model.ts";
import { percentile, repeat, systemMs } from "../support/samples.ts";
import { AUTHORIZATION, serve } from "../support/whetstone.ts";

const CONVERSATIONS = 200;
const MEASURED_MS = 10_000;
/** For the tokens that are still on their way when the measured time ends. */
const GRACE_MS = 1000;

/** On `node:http`, because 200 web streams would make this reader the slowest part. Resolves at the first token. */
function follow(url: string, id: string, onToken: (sentAt: number) => void): Promise<void> {
  return new Promise((streaming, failed) => {
    const parser = createParser({
      onEvent({ event, data }) {
        if (event !== "delta") return;
        const { text }: Delta = JSON.parse(data);
        for (const token of text.trimEnd().split(" ")) onToken(Number(token));
        streaming();
      },
    });
    get(url + requestFor("watch_conversation", { id }).path, { headers: AUTHORIZATION }, (response) => {
      response.setEncoding("utf8").on("data", parser.feed).on("error", failed);
    }).on("error", failed);
    setTimeout(failed, 60_000, new Error("A conversation never began to stream.")).unref();
  });
}

/** Each conversation has its own event stream, and each token says when the model sent it. */
export const streams: Measure = async function* (bench) {
  const model = await startModel(bench);
  const server = await serve(bench, { flags: assistantFlags(model, "talker") });
  const ids = await repeat(CONVERSATIONS, () => newConversation(server));
  const delays: number[] = [];
  let from = Number.POSITIVE_INFINITY;
  function onToken(sentAt: number): void {
    if (sentAt >= from && sentAt < from + MEASURED_MS) delays.push(systemMs() - sentAt);
  }

  for (const id of ids) {
    await Promise.all([follow(server.url, id, onToken), server.call("send_message", { id, content: "Talk." })]);
  }
  from = systemMs();
  await delay(MEASURED_MS + GRACE_MS);
  await model.ask("hush");
  for (const id of ids) await untilIdle(server, id);

  const due = (CONVERSATIONS * 50 * MEASURED_MS) / 1000;
  if (delays.length < 0.98 * due) throw new Error(`Only ${delays.length} of ${due} tokens came.`);
  yield under("200 conversations at 50 tokens a second: p99 from model to stream", percentile(delays, 0.99), 100, "ms");
};
