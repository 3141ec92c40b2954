import type { CallToolResult, jsonSchemaValidator, Transport } from "@modelcontextprotocol/client";
import { version } from "../../../package.json";
import { messageOf, UserError } from "../../core/errors.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ToolDefinition } from "../../core/workspace/tools.ts";
import { createFetcher, type Fetcher } from "../../platform/fetch.ts";
import type { Platform } from "../../platform/platform.ts";
import { proxyVariables } from "../../platform/proxy.ts";
import type { StoredToolServer } from "./servers.ts";

const CONNECT_TIMEOUT_MS = 30_000;
/** A program that is silent for so long when asked for its revisions is taken to speak an older one. */
const PROBE_TIMEOUT_MS = 10_000;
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

/** The SDK's own would run a server's output schemas with no bound on their time. A model reads only the text. */
const NO_VALIDATION: jsonSchemaValidator = {
  getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
};

/** Speaks revision 2026-07-28 of MCP to a server that offers it, and otherwise the newest that both know. */
export async function connect(
  env: Platform["env"],
  server: StoredToolServer,
  signal?: AbortSignal,
): Promise<ToolSession> {
  const { Client, ProtocolError, ProtocolErrorCode, SdkHttpError } = await import("@modelcontextprotocol/client");
  const probe = server.connection.transport === "stdio" ? { timeoutMs: PROBE_TIMEOUT_MS } : {};
  const client = new Client(
    { name: "whetstone", version },
    {
      versionNegotiation: { mode: "auto", probe },
      jsonSchemaValidator: NO_VALIDATION,
      listMaxPages: MOST_LISTING_PAGES,
    },
  );
  let fetcher: Fetcher | undefined;
  async function close(): Promise<void> {
    await client.close();
    await fetcher?.close();
  }
  let stderr = "";

  function fail(error: unknown): never {
    const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : "";
    const said = redact(stderr, server).trim().slice(-STDERR_SHOWN);
    const body = error instanceof SdkHttpError ? String(error.data?.text ?? "") : "";
    const answer = messageOf(error).includes(body) ? "" : `: ${body}`;
    const reason = redact(messageOf(error) + answer + cause, server).slice(0, 1000);
    throw new UserError(
      "provider_failed",
      `The tool server ${server.name} failed: ${reason}${said && `\nIt printed: ${said}`}`,
    );
  }

  try {
    const { connection, secrets } = server;
    let transport: Transport;
    if (connection.transport === "http") {
      fetcher = await createFetcher(env);
      transport = await httpTransport(connection.url, secrets, fetcher);
    } else {
      transport = await stdioTransport(connection, { ...proxyVariables(env), ...secrets }, (text) => {
        stderr = (stderr + text).slice(-STDERR_KEPT);
      });
    }
    await client.connect(transport, { signal, timeout: CONNECT_TIMEOUT_MS });
  } catch (error) {
    await close();
    fail(error);
  }

  return {
    async listTools() {
      const { tools } = await client.listTools(undefined, { signal, timeout: CONNECT_TIMEOUT_MS }).catch(fail);
      return tools.map(({ name, description = "", inputSchema }) => ({ name, description, input_schema: inputSchema }));
    },

    async call(name, input, signal) {
      try {
        // The SDK never takes its listener off a signal, and a job's signal outlives many calls.
        const options = { signal: AbortSignal.any([signal]), timeout: CALL_TIMEOUT_MS };
        const result = await client.callTool({ name, arguments: input }, options);
        return result.isError
          ? { text: redact(textOf(result), server), failed: true }
          : { text: textOf(result), failed: false };
      } catch (error) {
        signal.throwIfAborted();
        const isModelsMistake = error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams;
        return isModelsMistake ? { text: redact(error.message, server), failed: true } : fail(error);
      }
    },

    isOpen: () => client.transport !== undefined,
    close,
  };
}

async function httpTransport(url: string, headers: Record<string, string>, { fetch }: Fetcher): Promise<Transport> {
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  return new StreamableHTTPClientTransport(new URL(url), {
    requestInit: { headers },
    // A redirect would carry the headers to another address.
    fetch: (address, init) => fetch(address, { ...init, redirect: "error" }),
  });
}

async function stdioTransport(
  { command, args }: { command: string; args?: string[] },
  env: Record<string, string>,
  onStderr: (text: string) => void,
): Promise<Transport> {
  const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
  // Besides `env`, the SDK passes on only the likes of PATH and HOME, so providers' keys stay here.
  const transport = new StdioClientTransport({ command, args, env, stderr: "pipe" });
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
