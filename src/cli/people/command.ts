import { Argument, type Command, Option } from "commander";
import { Role } from "../../core/people/roles.ts";
import { numberFlag } from "../flags.ts";
import type { PeopleAction, PeopleFlags } from "./run.ts";

const ACTIONS: PeopleAction[] = ["list", "add", "update", "link", "revoke"];

export function addPeopleCommand(program: Command): void {
  const ceiling = (whole: boolean) => numberFlag({ min: 0, max: 1e9, whole });
  program
    .command("people")
    .description("list, add or revoke the people who share this workbench")
    .addArgument(
      new Argument("[action]", "list, add, update, revoke, or link for a new link and token")
        .choices(ACTIONS)
        .default("list"),
    )
    .argument("[name]", "the person's name")
    .addOption(new Option("--role <role>", "for add and update").choices(Role.options))
    .option("--monthly-usd <x>", "a member's monthly ceiling in dollars; 0 for none", ceiling(false))
    .option("--monthly-tokens <n>", "the same in tokens", ceiling(true))
    .option("--monthly-calls <n>", "the same in calls", ceiling(true))
    .option("--json", "print the outcome as JSON")
    .action(async (action: PeopleAction, name: string | undefined, flags: PeopleFlags) =>
      (await import("./run.ts")).runPeople(action, name, flags),
    );
}
