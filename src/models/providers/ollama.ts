import { z } from "zod";
import type { ChatDialect } from "../wire/chat/client.ts";
import { compatible, compatibleAdapter } from "./compatible.ts";
import { bearer, type Connection, type ProviderType, Window } from "./provider.ts";

const LOAD_TIMEOUT_MS = 5 * 60_000;
/** The default on most machines, for a version that doesn't say. */
const SMALLEST_WINDOW = 4096;

const Shown = z.object({
  /** The Modelfile's, one to a line. */
  parameters: z.string().catch(""),
  remote_host: z.string().catch(""),
  model_info: z.record(z.string(), z.unknown()).catch({}),
});

const Loaded = z.object({ models: z.array(z.object({ name: z.string(), context_length: Window })) });

/** `OLLAMA_HOST` is written as the server binds it: often with no scheme, no port, or as 0.0.0.0. */
function addressOfHost(host: string): string {
  const local = host
    .replace("0.0.0.0", "127.0.0.1")
    .replace(/^:/, "127.0.0.1:")
    .replace(/(\/v1)?\/*$/, "");
  if (local.includes("://")) return `${local}/v1`;
  return `http://${local}${/:\d+$/.test(local) ? "" : ":11434"}/v1`;
}

const native = (connection: Connection, path: string, body?: object) =>
  connection.http.json(`${connection.address.replace(/\/v1$/, "")}/api/${path}`, {
    headers: bearer(connection),
    body,
    timeoutMs: path === "generate" ? LOAD_TIMEOUT_MS : undefined,
  });

async function findLoaded(connection: Connection, name: string) {
  const names = [name, `${name}:latest`].map((each) => each.toLowerCase());
  const { data } = Loaded.safeParse(await native(connection, "ps"));
  return data?.models.find((model) => names.includes(model.name.toLowerCase()));
}

async function load(connection: Connection, name: string) {
  // A request with no prompt loads the model and generates nothing.
  await native(connection, "generate", { model: name, stream: false });
  return findLoaded(connection, name);
}

const show = async (connection: Connection, name: string) =>
  Shown.safeParse(await native(connection, "show", { model: name })).data;

const inCloud = ({ address }: Connection, name: string): boolean =>
  /[:-]cloud$/i.test(name) || new URL(address).hostname === "ollama.com";

const dialect: ChatDialect = {
  editBody(body, { effort }) {
    body.reasoning_effort = effort;
    // Ollama ignores `reasoning_content`.
    body.messages = body.messages.map(({ reasoning_content, ...message }) => ({
      ...message,
      reasoning: reasoning_content,
    }));
  },
};

export const ollama: ProviderType = {
  ...compatible,
  title: "Ollama",
  defaultAddress: "http://127.0.0.1:11434/v1",
  addressFrom: (env) => env.OLLAMA_HOST && addressOfHost(env.OLLAMA_HOST),
  efforts: ["none", "low", "medium", "high"],
  adapter: async (connection, name) => compatibleAdapter(connection, name, dialect),

  async loadedWindow(connection, name, known) {
    const isCloud = inCloud(connection, name);
    const loaded = isCloud ? undefined : ((await findLoaded(connection, name)) ?? (await load(connection, name)));
    const shown = loaded ? undefined : await show(connection, name);
    if (!isCloud && !shown?.remote_host) return loaded?.context_length ?? known ?? SMALLEST_WINDOW;
    // A cloud model is never loaded, and has its full window.
    const [, window] = Object.entries(shown?.model_info ?? {}).find(([key]) => key.endsWith(".context_length")) ?? [];
    return known ?? Window.parse(window) ?? null;
  },

  /** Its /v1 puts 1.0 in the place of a missing temperature or top_p, whatever the Modelfile says. */
  async samplingDefaults(connection, name) {
    const parameters = (await show(connection, name))?.parameters ?? "";
    const [temperature, topP] = [/^temperature\s+([\d.]+)/m, /^top_p\s+([\d.]+)/m].map((line) => {
      const value = line.exec(parameters)?.[1];
      return value === undefined ? undefined : Number(value);
    });
    return { temperature, topP };
  },
};
