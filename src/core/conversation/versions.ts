import { conflict } from "../errors.ts";
import type { JsonObject } from "../json.ts";
import type { Control } from "./control.ts";
import type { ConversationEvent } from "./events.ts";

/** Turns what was stored in one version into the next version. A released upgrade never changes. */
export type Upgrade = (older: JsonObject) => JsonObject;

/** JSON in the shape of the version that wrote it. Without a number, that is version 1. */
export interface Stored {
  version?: number;
}

/** The first upgrades version 1. Add one when an event changes its shape; a new type of event needs none. */
const EVENT_UPGRADES: Upgrade[] = [];
/** Likewise for every change to `Control`. */
const CONTROL_UPGRADES: Upgrade[] = [(control) => ({ ...control, parameters: {} })];

export const EVENT_VERSION = EVENT_UPGRADES.length + 1;
const CONTROL_VERSION = CONTROL_UPGRADES.length + 1;

/** Applies the upgrades that came after `stored` was written, and drops its version number. */
export function upgrade({ version = 1, ...fields }: Stored, upgrades: Upgrade[]): object {
  const latest = upgrades.length + 1;
  if (version > latest) {
    throw conflict(
      `A conversation was written by a newer Whetstone (version ${version}; this one reads up to ${latest}). Upgrade Whetstone to open it.`,
    );
  }
  return upgrades.slice(version - 1).reduce<JsonObject>((older, next) => next(older), fields);
}

// Only Whetstone writes these, so their version says what shape they have.
export const upgradeEvent = (stored: Stored): ConversationEvent =>
  ({ ...upgrade(stored, EVENT_UPGRADES), version: EVENT_VERSION }) as ConversationEvent;

export const upgradeControl = (stored: Stored): Control => upgrade(stored, CONTROL_UPGRADES) as Control;

export const storedControl = (control: Control): Stored => ({ ...control, version: CONTROL_VERSION });
