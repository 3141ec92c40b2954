import type { Control } from "../../core/conversation/control.ts";
import type { Settings } from "../../core/models/settings.ts";
import type { Store } from "../../storage/store.ts";
import type { Locked } from "../log/log.ts";
import { type Hold, Superseded } from "./hold.ts";

/** One action of a conversation, with what it was decided on. */
export interface Step {
  id: string;
  /** Whose conversation it is; null for the first owner. */
  personId: string | null;
  control: Control;
  settings: Settings;
  /** Aborts when the hold is lost, the process shuts down, or a sub-agent's time is up. */
  signal: AbortSignal;
  /** Commits what was decided, unless any event has come since. The engine then decides again. */
  begin<T>(work: (conversation: Locked) => Promise<T>): Promise<T>;
  /** Commits the outcome of slow work. Messages may have been queued meanwhile. */
  commit<T>(work: (conversation: Locked) => Promise<T>): Promise<T>;
  confirm: Hold["confirm"];
}

export function createStep(
  store: Store,
  hold: Hold,
  basis: Pick<Step, "personId" | "control" | "settings" | "signal">,
): Step {
  const commit: Step["commit"] = (work) => store.write(async (tx) => work(await hold.confirm(tx)));
  return {
    ...basis,
    id: hold.id,
    commit,
    confirm: hold.confirm,
    begin: (work) =>
      commit((conversation) => {
        if (conversation.control.seq !== basis.control.seq) throw new Superseded();
        return work(conversation);
      }),
  };
}
