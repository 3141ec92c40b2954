import type { Command, Option } from "commander";
import { code, escapeText, groupBy, page, table } from "./markdown.ts";

const DEFAULT_GROUP = "Options:";

/** The manual's page of commands and flags, from the declarations that `--help` prints too. */
export function flagsPage(program: Command): string {
  const commands = program.commands.flatMap(withSubcommands);
  const evalCommand = commands.find((command) => command.name() === "eval");
  return page([
    "# Commands and flags",
    "`whetstone COMMAND --help` prints the same. Every command also takes `--data <dir>`, " +
      "[the data folder](../cli.md#the-data-folder). [Command line](../cli.md) has examples and exit codes.",
    table(
      ["Command", "Does"],
      commands.map((command) => [linkTo(command), capitalise(command.description())]),
    ),
    ...commands.flatMap((command) => section(command, command.name() === "optimize" ? evalCommand : undefined)),
  ]);
}

/** Flags that the command shares with `base` are only named. */
function section(command: Command, base: Command | undefined): string[] {
  const isShared = (option: Option): boolean =>
    base?.options.some(({ flags, description }) => flags === option.flags && description === option.description) ??
    false;
  const options = command.options.filter((option) => !option.hidden && option.long !== "--data");
  const shared = options.filter(isShared).map((option) => code(option.long ?? option.flags));
  const own = options.filter((option) => !isShared(option));
  const groups = groupBy(own, (option) => option.helpGroupHeading ?? DEFAULT_GROUP);
  return [
    `## ${nameOf(command)}`,
    code(`whetstone ${nameOf(command)} ${command.usage()}`),
    command.registeredArguments
      .filter((argument) => argument.description)
      .map((argument) => `- ${code(argument.name())}: ${escapeText(argument.description)}`)
      .join("\n"),
    ...[...groups].flatMap(([heading, group], index) => [
      heading !== DEFAULT_GROUP ? `**${heading}**` : index > 0 ? "**Other flags:**" : "",
      table(
        ["Flag", "Meaning"],
        group.map((option) => [code(option.flags), meaningOf(option)]),
      ),
    ]),
    base ? `It also takes these flags of ${linkTo(base)}: ${shared.join(", ")}.` : "",
  ];
}

function meaningOf({ description, argChoices, defaultValue }: Option): string {
  const choices = argChoices ? `. One of ${argChoices.map(code).join(", ")}` : "";
  const fallback = defaultValue === undefined ? "" : ` (default: ${code(String(defaultValue))})`;
  return capitalise(description) + fallback + choices;
}

const withSubcommands = (command: Command): Command[] => [command, ...command.commands.flatMap(withSubcommands)];

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

const linkTo = (command: Command): string => `[${code(nameOf(command))}](#${nameOf(command).replaceAll(" ", "-")})`;

const capitalise = (text: string): string => escapeText(text.charAt(0).toUpperCase() + text.slice(1));
