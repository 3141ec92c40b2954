import { type Command, InvalidArgumentError, Option } from "commander";
import { parseArguments } from "../core/json.ts";
import { parseHeader } from "../core/models/headers.ts";
import { CallParameters, ReasoningEffort } from "../core/models/parameters.ts";
import type { AssistantParameters } from "../core/models/settings.ts";
import { numberFlag, repeated } from "./flags.ts";

const MAX_STOP_SEQUENCES = 16;

const flagName = (name: string, prefix?: string): string => `--${prefix ? `${prefix}-` : ""}${name}`;

/** Commander keeps `--judge-max-tokens` as `judgeMaxTokens`. */
const flagValue = (flags: object, name: string, prefix?: string): unknown =>
  Reflect.get(flags, new Option(flagName(name, prefix)).attributeName());

function stopFlag(text: string, earlier: string[] = []): string[] {
  const stop = repeated(text, earlier);
  if (CallParameters.shape.stop.safeParse(stop).success) return stop;
  throw new InvalidArgumentError(`Expected at most ${MAX_STOP_SEQUENCES} texts, each of 1 to 1,000 characters.`);
}

function bodyFlag(text: string): Record<string, unknown> {
  const body = text.trim() && parseArguments(text);
  if (!body) throw new InvalidArgumentError('Expected a JSON object, such as {"top_k": 20}.');
  return body;
}

/** Adds the flags that say how a model is called. The prefix "judge" gives `--judge-seed`, and so on. */
export function withCallFlags(command: Command, prefix?: string): Command {
  const flag = (name: string, value: string): string => `${flagName(name, prefix)} <${value}>`;
  // Commander's own message would print the value, which may be a key.
  function headerFlag(text: string, earlier: Record<string, string> = {}): Record<string, string> {
    const header = parseHeader(text);
    if (!header) command.error(`error: ${flagName("header", prefix)} takes "Name: value", in Latin letters.`);
    return { ...earlier, [header.name]: header.value };
  }
  return command
    .optionsGroup(`How the ${prefix ?? "model"} is called:`)
    .addOption(
      new Option(flag("reasoning-effort", "level"), "how much it reasons (default: the provider's)").choices(
        ReasoningEffort.options,
      ),
    )
    .option(
      flag("max-tokens", "n"),
      "the output limit, reasoning included (default: to suit the model)",
      numberFlag({ min: 1, max: 1e6, whole: true }),
    )
    .option(flag("seed", "n"), "the sampling seed", numberFlag({ min: 0, whole: true }))
    .option(flag("stop", "text"), "a text that ends the output; may repeat", stopFlag)
    .option(flag("extra-body", "json"), "fields to add to each request", bodyFlag)
    .option(flag("header", "header"), 'a header to add to each request, as "Name: value"; may repeat', headerFlag)
    .optionsGroup("Options:");
}

/** What the flags of `withCallFlags` say, except for the output limit. A flag that wasn't given leaves no key. */
export function callParametersOf(flags: object, prefix?: string): CallParameters {
  const given = Object.entries({
    reasoning_effort: flagValue(flags, "reasoning-effort", prefix),
    seed: flagValue(flags, "seed", prefix),
    stop: flagValue(flags, "stop", prefix),
    extra_body: flagValue(flags, "extra-body", prefix),
    extra_headers: flagValue(flags, "header", prefix),
  });
  return CallParameters.parse(Object.fromEntries(given.filter(([, value]) => value !== undefined)));
}

/** The value of `--max-tokens`. */
export function maxTokensOf(flags: object, prefix?: string): number | undefined {
  const value = flagValue(flags, "max-tokens", prefix);
  return typeof value === "number" ? value : undefined;
}

/** All that the flags say about the assistant's calls; undefined if none was given. */
export function assistantParametersOf(flags: object): AssistantParameters | undefined {
  const max_tokens = maxTokensOf(flags);
  const parameters = { ...callParametersOf(flags), ...(max_tokens && { max_tokens }) };
  return Object.keys(parameters).length > 0 ? parameters : undefined;
}
