import { z } from "zod";
import { compatible, compatibleAdapter } from "./compatible.ts";
import { bearer, type Connection, type ProviderType, Window } from "./provider.ts";

const LOAD_TIMEOUT_MS = 5 * 60_000;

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
    timeoutMs: body && LOAD_TIMEOUT_MS,
  });

async function findLoaded(connection: Connection, name: string) {
  const names = [name, `${name}:latest`].map((each) => each.toLowerCase());
  const { data } = Loaded.safeParse(await native(connection, "ps"));
  return data?.models.find((model) => names.includes(model.name.toLowerCase()));
}

export const ollama: ProviderType = {
  ...compatible,
  title: "Ollama",
  defaultAddress: "http://127.0.0.1:11434/v1",
  addressFrom: (env) => env.OLLAMA_HOST && addressOfHost(env.OLLAMA_HOST),
  efforts: ["none", "low", "medium", "high"],
  adapter: (connection, name) =>
    compatibleAdapter(connection, name, { fieldsFor: ({ effort }) => effort && { reasoning_effort: effort } }),

  async loadedWindow(connection, name) {
    const loaded = await findLoaded(connection, name);
    if (loaded) return loaded.context_length ?? null;
    // A request with no prompt loads the model and generates nothing.
    await native(connection, "generate", { model: name, stream: false });
    return (await findLoaded(connection, name))?.context_length ?? null;
  },
};
