// What `import … from "whetstone"` gives. It starts nothing, and loads no code of the server.
export { ApiError, type Client, type InputOf, type OutputOf, readEvents } from "../core/client.ts";
export { type ConnectOptions, connect } from "./connect.ts";
export { type EvaluateOptions, evaluate, SuiteError } from "./evaluate.ts";
export { type OptimizeOptions, optimize } from "./optimize.ts";
export { getPrompt, type PromptOptions } from "./prompts.ts";
export type * from "./results.ts";
export * from "./suite.ts";
