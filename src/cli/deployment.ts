import type { Command } from "commander";
import { invalid } from "../core/errors.ts";
import { plural } from "../core/format.ts";
import { CALLS_PER_SLICE } from "../queue/queue.ts";
import { assistantParametersOf, withCallFlags } from "./call-flags.ts";
import { dataDirOf, existingDatabase } from "./data-folder.ts";
import { type DataFlags, type ModelFlags, numberFlag, withModelFlags } from "./flags.ts";
import { untilStopped } from "./signals.ts";

interface WorkerFlags extends DataFlags, ModelFlags {
  concurrency?: number;
}

export function addDeploymentCommands(program: Command): void {
  withCallFlags(withModelFlags(program.command("worker")))
    .description("run conversations and jobs for a Postgres deployment")
    .option(
      "--concurrency <n>",
      "most model calls at once for jobs (default: 256)",
      numberFlag({ min: CALLS_PER_SLICE, whole: true }),
    )
    .action(work);

  program
    .command("copy-to-postgres")
    .description("copy the data folder's workspace into the empty database at WHETSTONE_DATABASE_URL")
    .action(copyToPostgres);
}

function requirePostgres(): void {
  if (!process.env.WHETSTONE_DATABASE_URL) {
    throw invalid("This command needs Postgres. Set WHETSTONE_DATABASE_URL to postgres://USER:PASSWORD@HOST/NAME.");
  }
}

async function work(flags: WorkerFlags): Promise<void> {
  requirePostgres();
  if (flags.concurrency) process.env.WHETSTONE_WORKER_CONCURRENCY = String(flags.concurrency);
  // Servers may share the worker's environment, where 0 keeps work away from them.
  else if (Number(process.env.WHETSTONE_WORKER_CONCURRENCY) === 0) delete process.env.WHETSTONE_WORKER_CONCURRENCY;
  const { openApp } = await import("./workbench.ts");
  const { platform } = await openApp(dataDirOf(flags), { ...flags, parameters: assistantParametersOf(flags) });
  try {
    const stopped = untilStopped();
    await platform.queue.recover();
    console.log("The worker is taking work.");
    await stopped;
  } finally {
    await platform.close();
  }
}

async function copyToPostgres(flags: DataFlags): Promise<void> {
  requirePostgres();
  const [{ openPlatform }, { copyDatabase }] = await Promise.all([
    import("../platform/open.ts"),
    import("../storage/copy.ts"),
  ]);
  const dataDir = dataDirOf(flags);
  const database = await existingDatabase(dataDir);
  // Opening it keeps servers out, and brings it to the current format.
  const from = await openPlatform({ dataDir, env: {} });
  try {
    const to = await openPlatform({ dataDir, env: process.env });
    const rows = await copyDatabase(database, to.store).finally(to.close);
    console.log(`Copied ${plural(rows, "row")}. The workspace in ${dataDir} is still there.`);
  } finally {
    await from.close();
  }
}
