import type { Bench } from "./bench.ts";
import { ask, program, start } from "./processes.ts";

export interface ModelServer {
  url: string;
  calls(): Promise<number>;
}

export async function startModel(bench: Bench): Promise<ModelServer> {
  const server = start(bench, [program(bench, "model-server")], { talks: true });
  return { url: await server.printed(/http:\S+/), calls: () => ask(server, "calls") };
}
