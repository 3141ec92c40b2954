import type { ModelRef } from "../core/models/model.ts";
import type { ModelRequest, Reply } from "../models/index.ts";

/** Makes one call of a model. Whoever passes it binds the account, retries, and keeps each reply's charge. */
export type Call = (ref: ModelRef, request: ModelRequest) => Promise<Reply>;
