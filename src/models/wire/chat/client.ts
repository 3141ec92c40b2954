import type { SharedV3ProviderMetadata } from "@ai-sdk/provider";
import { createParser } from "eventsource-parser";
import { parseJson } from "../../../core/json.ts";
import { type AdapterRequest, bearer, type Client, type Connection } from "../../providers/provider.ts";
import { asFailure, endedEarly, withUsageSoFar } from "../classify.ts";
import { usageBeside } from "../usage.ts";
import { createReplyReader, unreadable } from "./reply.ts";
import { type ChatBody, chatBodyOf } from "./request.ts";

/** What one kind of server adds to the protocol. */
export interface ChatDialect {
  /** Changes a request's body in place. */
  editBody?(body: ChatBody, request: AdapterRequest): void;
  /** Starts reading a reply's own fields, from each event of a stream or from the whole body. */
  collectMetadata?(): { add(json: unknown): void; result(): SharedV3ProviderMetadata | undefined };
}

/**
 * A client of Chat Completions. The servers that speak it differ in many small ways, and it carries most of an eval's
 * calls, so it is worth having without an adapter in between. It reads a reply in whichever form it comes.
 */
export function chatClient(connection: Connection, model: string, dialect: ChatDialect): Client {
  const url = `${connection.address}/chat/completions`;
  const ownHeaders = bearer(connection);

  return async (options, request, onDelta) => {
    const { adaptations, topLogprobs, onRepair } = request;
    const body = chatBodyOf(options, { model, streams: onDelta !== undefined, topLogprobs, adaptations });
    dialect.editBody?.(body, request);
    const headers = options.headers ? { ...ownHeaders, ...options.headers } : ownHeaders;
    const content = await connection.http.post(url, { headers, body, signal: options.abortSignal });

    const reader = createReplyReader({ onDelta, onRepair });
    const metadata = dialect.collectMetadata?.();
    function read(text: string): unknown {
      const json = parseJson(text);
      reader.add(json, text);
      metadata?.add(json);
      return json;
    }

    const whole = Buffer.isBuffer(content) ? content.toString() : undefined;
    if (whole !== undefined && !whole.startsWith("data:")) {
      const json = read(whole);
      if (!reader.hasChoice()) throw unreadable(whole, json);
      if (onDelta) onRepair("It answers all at once when asked to stream.");
      return Object.assign(reader.result(), { providerMetadata: metadata?.result(), response: { body: json } });
    }

    if (!onDelta) onRepair("It streams when it is not asked to.");
    try {
      await readEvents(Buffer.isBuffer(content) ? [content] : content, read);
      if (!reader.hasFinished()) throw endedEarly();
    } catch (error) {
      throw withUsageSoFar(asFailure(error), usageBeside({ usage: reader.usageSoFar() }));
    }
    return Object.assign(reader.result(), { providerMetadata: metadata?.result() });
  };
}

async function readEvents(chunks: Iterable<Buffer> | AsyncIterable<Buffer>, read: (data: string) => void) {
  const decoder = new TextDecoder();
  const parser = createParser({
    onEvent({ data }) {
      if (data !== "[DONE]" && data !== "") read(data);
    },
  });
  for await (const chunk of chunks) parser.feed(decoder.decode(chunk, { stream: true }));
}
