import { type Command, Option } from "commander";
import { DEFAULT_MAX_TURNS, MOST_TURNS } from "../../core/agents/simulated-user.ts";
import { numberFlag } from "../flags.ts";

export interface AgentFlags {
  tools?: string;
  maxRounds?: number;
  userModel?: string;
  userGoal?: string;
  maxTurns?: number;
}

const notForLogs = (flags: string, description: string): Option => new Option(flags, description).conflicts("output");

export const withAgentFlags = (command: Command): Command =>
  command
    .optionsGroup("Tools and conversations (a row's own `tools` and `user_turns` need no flag):")
    .addOption(notForLogs("--tools <path>", "a JSON or YAML file that describes tools, with scripted results or none"))
    .addOption(
      notForLogs("--max-rounds <n>", "most calls to the model for one answer (default: 8)").argParser(
        numberFlag({ min: 1, max: 50, whole: true }),
      ),
    )
    .addOption(notForLogs("--user-model <provider/name>", "a model that plays the user after each row's input"))
    .addOption(
      notForLogs("--user-goal <text>", "what it wants, with each {{column}} filled in (default: {{user_goal}})"),
    )
    .addOption(
      notForLogs("--max-turns <n>", `most messages of that user (default: ${DEFAULT_MAX_TURNS})`).argParser(
        numberFlag({ min: 2, max: MOST_TURNS, whole: true }),
      ),
    );
