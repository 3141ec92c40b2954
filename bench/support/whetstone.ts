import { resolve } from "node:path";
import { type Client, createClient } from "../../src/core/client.ts";
import type { Usage } from "../programs/probe.ts";
import type { Bench } from "./bench.ts";
import { ask, newFolder, start, withProbe } from "./processes.ts";

const TOKEN = "benchmark";
export const AUTHORIZATION = { authorization: `Bearer ${TOKEN}` };

/** Node's arguments for the built command. */
export const whetstone = ({ profile }: Bench, ...args: string[]): string[] => [
  ...(profile ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profile)}`] : []),
  resolve("dist/node/whetstone.js"),
  ...args,
];

export interface Server extends Client {
  url: string;
  /** Signs a browser in. */
  link: string;
  /** Also starts the watch for stalls anew. */
  usage(): Promise<Usage>;
  stop(): Promise<void>;
}

export interface ServeOptions {
  dataDir?: string;
  flags?: string[];
  env?: Record<string, string>;
}

export async function serve(bench: Bench, options: ServeOptions = {}): Promise<Server> {
  const { dataDir = newFolder(bench), flags = [], env } = options;
  const args = whetstone(bench, "serve", "--data", dataDir, "--port", "0", "--no-open", ...flags);
  const server = start(bench, [...withProbe(bench), ...args], { env: { WHETSTONE_TOKEN: TOKEN, ...env }, talks: true });
  const url = await server.printed(/http:\/\/[\d.]+:\d+(?=\/)/);
  const client = createClient((path, init) =>
    fetch(url + path, { ...init, headers: { ...init.headers, ...AUTHORIZATION } }),
  );
  return { ...client, url, link: `${url}/?token=${TOKEN}`, usage: () => ask(server, "usage"), stop: server.stop };
}
