import type { Command } from "commander";
import { repeated, withReadFlags } from "../flags.ts";

const PROJECT = ["--project <name>", "the project's name or id (default: the first)"] as const;
const JSON_FLAG = ["--json", "print the outcome as JSON"] as const;

export function addTraceCommands(program: Command): void {
  const traces = program
    .command("traces")
    .description("connect an app that sends traces, import them, and make items of them");
  const load = () => import("./run.ts");

  const key = traces
    .command("key")
    .description("make a key that can only send traces, and print the variables that an exporter needs")
    .option("--name <name>", "what the key is for")
    .option(...PROJECT);
  key.action(async () => (await load()).runKey(key.optsWithGlobals()));

  const importing = traces
    .command("import")
    .description("store the traces of OTLP, Langfuse or LangSmith exports, and make no items")
    .argument("<files...>", "the files")
    .option(...PROJECT)
    .option(...JSON_FLAG);
  withReadFlags(importing).action(async (files: string[]) =>
    (await load()).runImport(files, importing.optsWithGlobals()),
  );

  const add = traces
    .command("add")
    .description("make an item of each trace that matches")
    .requiredOption("--task <name>", "the task's name or id; a new name makes a task")
    .option(...PROJECT)
    .option("--search <text>", "only traces that contain this text")
    .option("--name <name>", "only traces with this name")
    .option("--service <name>", "only traces from this service")
    .option("--model <name>", "only traces that called this model")
    .option("--failed", "only traces with a span that failed")
    .option("--since <time>", "only traces from this time on, such as 2026-01-31 or 2026-01-31T09:00Z")
    .option("--tag <tag>", "a tag for every item; may repeat", repeated)
    .option(...JSON_FLAG);
  add.action(async () => (await load()).runAdd(add.optsWithGlobals()));
}
