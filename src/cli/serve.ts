import { type Command, InvalidArgumentError } from "commander";
import { conflict } from "../core/errors.ts";
import { assistantParametersOf, withCallFlags } from "./call-flags.ts";
import { dataDirOf, findServer, linkTo } from "./data-folder.ts";
import { type DataFlags, type ModelFlags, numberFlag, withModelFlags } from "./flags.ts";
import { untilStopped } from "./signals.ts";

interface ServeFlags extends DataFlags, ModelFlags {
  port: number;
  host: string;
  open: boolean;
}

/** To Node an empty address means all of them, so an unset shell variable would open the server to the network. */
function hostFlag(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected an address, such as 127.0.0.1.");
  return text;
}

export function addServeCommands(program: Command): void {
  withCallFlags(withModelFlags(program.command("serve")))
    .description("start the workbench and print its link (the default)")
    .option("--port <n>", "the port; 0 takes any free one", numberFlag({ min: 0, max: 65535, whole: true }), 4747)
    .option("--host <h>", "the address to listen on", hostFlag, "127.0.0.1")
    .option("--no-open", "don't open a browser")
    .action(serve);

  program
    .command("open")
    .description("print the running workbench's link again")
    .action(async (flags: DataFlags) => {
      const server = await findServer(dataDirOf(flags));
      const served = dataDirOf(flags) + (process.env.WHETSTONE_DATABASE_URL ? " on WHETSTONE_DATABASE_URL" : "");
      if (!server) throw conflict(`No server is running for ${served}. Start one with "whetstone serve".`);
      console.log(linkTo(server));
    });
}

async function serve(flags: ServeFlags): Promise<void> {
  const { startWorkbench } = await import("./workbench.ts");
  const workbench = await startWorkbench(dataDirOf(flags), { ...flags, parameters: assistantParametersOf(flags) });
  const stopped = untilStopped();
  console.log(`Whetstone is running. Open ${linkTo(workbench)}`);
  if (flags.open && process.stdout.isTTY) {
    const { default: open } = await import("open");
    // The link is printed, so a machine without a browser loses nothing.
    await open(linkTo(workbench)).catch(() => {});
  }
  await stopped;
  await workbench.close();
}
