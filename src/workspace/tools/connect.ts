import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../../package.json";
import { messageOf, UserError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ToolDefinition } from "../../core/workspace/tools.ts";
import type { StoredToolServer } from "./servers.ts";

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 120_000;
const MOST_LISTING_PAGES = 50;
const STDERR_KEPT = 20_000;
const STDERR_SHOWN = 500;

export interface ToolResult {
  text: string;
  /** The tool itself reports a failure, which is for the model to deal with. */
  failed: boolean;
}

/** Its methods throw a `UserError` where the fault is the server's. */
export interface ToolSession {
  listTools(): Promise<ToolDefinition[]>;
  call(name: string, input: JsonObject, signal: AbortSignal): Promise<ToolResult>;
  isOpen(): boolean;
  close(): Promise<void>;
}

export async function connect(server: StoredToolServer, signal?: AbortSignal): Promise<ToolSession> {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { CallToolResultSchema, ErrorCode, ListToolsResultSchema, McpError } = await import(
    "@modelcontextprotocol/sdk/types.js"
  );
  const client = new Client({ name: "whetstone", version });
  let stderr = "";

  function fail(error: unknown): never {
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    const said = redact(stderr, server).trim().slice(-STDERR_SHOWN);
    const reason = redact(messageOf(error) + cause, server).slice(0, 1000);
    throw new UserError(
      "provider_failed",
      `The tool server ${server.name} failed: ${reason}${said && `\nIt printed: ${said}`}`,
    );
  }

  try {
    const transport = await transportFor(server, (text) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    await client.connect(transport, { signal, timeout: CONNECT_TIMEOUT_MS });
  } catch (error) {
    await client.close();
    fail(error);
  }

  // `client.request` and not `listTools` or `callTool`, which would run the server's schemas on an unbounded validator.
  return {
    async listTools() {
      const definitions: ToolDefinition[] = [];
      let cursor: string | undefined;
      for (let page = 0; page === 0 || (cursor && page < MOST_LISTING_PAGES); page++) {
        const listed = await client
          .request({ method: "tools/list", params: { cursor } }, ListToolsResultSchema, {
            signal,
            timeout: CONNECT_TIMEOUT_MS,
          })
          .catch(fail);
        for (const { name, description = "", inputSchema } of listed.tools)
          definitions.push({ name, description, input_schema: inputSchema });
        cursor = listed.nextCursor;
      }
      return definitions;
    },

    async call(name, input, signal) {
      try {
        // The SDK never takes its listener off a signal, and a job's signal outlives many calls.
        const options = { signal: AbortSignal.any([signal]), timeout: CALL_TIMEOUT_MS };
        const result = await client.request(
          { method: "tools/call", params: { name, arguments: input } },
          CallToolResultSchema,
          options,
        );
        return result.isError
          ? { text: redact(textOf(result), server), failed: true }
          : { text: textOf(result), failed: false };
      } catch (error) {
        signal.throwIfAborted();
        const isModelsMistake = error instanceof McpError && error.code === ErrorCode.InvalidParams;
        return isModelsMistake ? { text: redact(error.message, server), failed: true } : fail(error);
      }
    },

    isOpen: () => client.transport !== undefined,
    close: () => client.close(),
  };
}

async function transportFor(
  { connection, secrets }: StoredToolServer,
  onStderr: (text: string) => void,
): Promise<Transport> {
  if (connection.transport === "http") {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    // A redirect would carry the headers to another address.
    return new StreamableHTTPClientTransport(new URL(connection.url), {
      requestInit: { headers: secrets },
      fetch: (url, init) => fetch(url, { ...init, redirect: "error" }),
    });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  // Besides these, the SDK passes on only the likes of PATH and HOME, so providers' keys stay here.
  const transport = new StdioClientTransport({
    command: connection.command,
    args: connection.args,
    env: secrets,
    stderr: "pipe",
  });
  transport.stderr?.on("data", (chunk: Buffer) => onStderr(chunk.toString()));
  return transport;
}

function textOf({ content, structuredContent }: CallToolResult): string {
  if (content.length === 0 && structuredContent) return JSON.stringify(structuredContent);
  return content
    .map((part) => {
      if (part.type === "text") return part.text;
      return part.type === "resource" && "text" in part.resource ? part.resource.text : `[${part.type} left out]`;
    })
    .join("\n");
}

/** Word by word, since a server that quotes `Bearer TOKEN` may leave out the first. */
function redact(text: string, { secrets }: StoredToolServer): string {
  const words = Object.values(secrets).flatMap((value) => [value, ...value.split(/\s+/)]);
  return words.filter(({ length }) => length >= 4).reduce((safe, word) => safe.replaceAll(word, "[secret]"), text);
}
