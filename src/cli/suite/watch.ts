import { once } from "node:events";
import { basename, dirname, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { watch } from "chokidar";
import { ApiError } from "../../core/client.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { dataDirOf, findServer, linkTo } from "../data-folder.ts";
import { EXIT } from "../exit.ts";
import { shareWorkbench } from "../shared-workbench.ts";
import { onStop } from "../signals.ts";
import { note } from "../terminal.ts";
import { findSuites, isIgnored, SUITE_SUFFIX } from "./find.ts";
import type { RunFlags } from "./flags.ts";
import { planRun, type RunPlan } from "./plan.ts";
import { runSuites, type Spending } from "./run.ts";
import { shownPath } from "./source.ts";

/** An editor's save, or a checkout, is several changes. */
const SETTLE_MS = 150;

/** Of the files that no suite names, only these count: an app that writes a log must not run itself for ever. */
const SOURCE_CODE = /\.([cm]?[jt]sx?|py)$/i;

/** Runs the suites again after each change, until Ctrl-C. Meanwhile it serves the web app, unless a server does. */
export async function watchSuites(files: string[], flags: RunFlags): Promise<number> {
  const dataDir = dataDirOf(flags);
  const named = new Set((await findSuites(files)).map((file) => resolve(file)));
  const roots = new Set([process.cwd(), ...[...named].map(dirname)]);
  const stopped = new AbortController();
  const forget = onStop(() => stopped.abort());
  const workbench = shareWorkbench(dataDir);
  const code = watch([...roots], {
    ignoreInitial: true,
    followSymlinks: false,
    ignored: (path, stats) =>
      stats?.isFile()
        ? !SOURCE_CODE.test(path) && !SUITE_SUFFIX.test(path)
        : path === dataDir || (!roots.has(path) && isIgnored(basename(path))),
  });
  const others = watch([...named], { ignoreInitial: true });
  let changed: string | undefined;
  let wake = (): void => {};
  for (const watcher of [code, others]) {
    watcher.on("error", (error) => note(`Some files can't be watched: ${messageOf(error)}`));
    watcher.on("all", (event, path) => {
      if (event.endsWith("Dir")) return;
      changed = path;
      wake();
    });
  }
  stopped.signal.addEventListener("abort", () => wake());

  const spending: Spending = {};
  async function runOnce(): Promise<void> {
    let plan: RunPlan | undefined;
    try {
      plan = await planRun(files, flags);
      await runSuites(await workbench.connect(), plan, flags, spending);
    } catch (error) {
      if (!(error instanceof UserError || error instanceof ApiError)) throw error;
      note(`error: ${error.message}`);
    }
    const fresh = (plan?.sources ?? []).flatMap((source) => source.files).filter((file) => !named.has(file));
    for (const file of fresh) named.add(file);
    others.add(fresh);
  }

  try {
    await Promise.all([once(code, "ready"), once(others, "ready"), workbench.connect()]);
    const server = await findServer(dataDir);
    if (server) note(`The web app is at ${linkTo(server)}\n`);
    while (!stopped.signal.aborted) {
      await runOnce();
      if (changed === undefined && !stopped.signal.aborted) {
        note("\nWatching for changes. Press Ctrl-C to stop.");
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      await delay(SETTLE_MS);
      if (changed !== undefined) note(`\n${shownPath(changed)} has changed.\n`);
      changed = undefined;
    }
    return EXIT.complete;
  } finally {
    forget();
    await Promise.all([code.close(), others.close(), workbench.close()]);
  }
}
