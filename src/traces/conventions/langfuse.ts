// What Langfuse's SDKs send over OTLP.
import { SPAN_KINDS } from "./openinference.ts";
import { type Convention, firstAmount, firstText, kindIn, objectIn, structured } from "./values.ts";

export const langfuse: Convention = ({ attributes: all }) => {
  const usage = objectIn(all["langfuse.observation.usage_details"]);
  return {
    kind: kindIn(SPAN_KINDS, all["langfuse.observation.type"]),
    model: firstText(all["langfuse.observation.model.name"]),
    input: structured(all["langfuse.observation.input"] ?? all["langfuse.trace.input"]),
    output: structured(all["langfuse.observation.output"] ?? all["langfuse.trace.output"]),
    input_tokens: firstAmount(usage.input, usage.input_tokens, usage.prompt_tokens),
    output_tokens: firstAmount(usage.output, usage.output_tokens, usage.completion_tokens),
    cost_usd: firstAmount(objectIn(all["langfuse.observation.cost_details"]).total),
  };
};
