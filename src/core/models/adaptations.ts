import { z } from "zod";

/** The ways in which a request can be changed for a server that refuses its usual form. */
export const ADAPTATION_TITLES = {
  max_completion_tokens: "Send the output limit as max_completion_tokens",
  json_object: "Ask for any JSON, and put the schema in the prompt",
  no_response_format: "Send no response_format, and put the schema in the prompt",
  no_stream_options: "Send no stream_options",
  no_stream: "Never ask for a stream",
  no_chat_template_kwargs: "Send no chat_template_kwargs",
  always_replay_reasoning: "Send reasoning_content with every earlier reply",
  never_replay_reasoning: "Send no earlier reasoning back",
  object_arguments: "Send earlier tool arguments as objects",
  no_system_role: "Put the system text in the first user message",
  no_effort_none: 'Send no reasoning_effort where it is "none"',
  no_reasoning_effort: "Send no reasoning_effort",
  no_temperature: "Send no temperature",
  no_top_p: "Send no top_p",
  no_seed: "Send no seed",
  no_stop: "Send no stop",
};
export type AdaptationName = keyof typeof ADAPTATION_TITLES;

export const Adaptation = z
  .object({
    name: z
      .enum(Object.keys(ADAPTATION_TITLES) as [AdaptationName, ...AdaptationName[]])
      .describe("How requests are changed."),
    model: z
      .string()
      .regex(/^[^\s\p{Cc}]{1,200}$/u, "Expected a model's name, without its provider")
      .nullable()
      .default(null)
      .describe("The one model that it is for, without the provider's name; null for all on the server."),
  })
  .meta({ id: "Adaptation" });
export type Adaptation = z.infer<typeof Adaptation>;

export const describeAdaptation = ({ name, model }: Adaptation): string =>
  model === null ? ADAPTATION_TITLES[name] : `${ADAPTATION_TITLES[name]}, for ${model}`;
