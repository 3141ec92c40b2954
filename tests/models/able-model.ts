import type { Script } from "../support/model.ts";

/** Does all that `doctor` asks, on a server that refuses `max_tokens`. */
export const ableModel: Script = ({ body, toolResults, fail }) => {
  if (body.max_tokens) return fail(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.");
  if (toolResults.length > 0) return `The codes are ${toolResults.join(" and ")}.`;
  if (body.tools)
    return { calls: ["red", "blue"].map((locker) => ({ name: "get_locker_code", arguments: { locker } })) };
  if (body.response_format) return '{"city": "Oslo", "is_coastal": true}';
  return { text: "ready", logprobs: body.logprobs && { content: [{ token: "ready", logprob: -0.1 }] } };
};
