import type { Logger } from "pino";
import type { Transport } from "../queue/create-queue.ts";
import type { Platform } from "./platform.ts";

export interface Backend extends Pick<Platform, "store" | "bus" | "slots"> {
  transport: Transport;
}

/** A backend hands each thing that it opens to `onClose` at once, so that a failure halfway leaves nothing open. */
export interface BackendContext extends Pick<Platform, "dataDir" | "env" | "onClose"> {
  log: Logger;
}
