import type { Questions } from "../programs/model-server.ts";
import type { Bench } from "./bench.ts";
import { ask, program, start } from "./processes.ts";

export interface ModelServer {
  url: string;
  ask<Question extends keyof Questions>(question: Question): Promise<ReturnType<Questions[Question]>>;
}

export async function startModel(bench: Bench): Promise<ModelServer> {
  const server = start(bench, [program(bench, "model-server")], { talks: true });
  return { url: await server.printed(/http:\S+/), ask: (question) => ask(server, question) };
}
