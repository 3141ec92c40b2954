import type { Identity } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { messagesMissed } from "../queue/bus.ts";
import { accessChanged, findByToken } from "./people.ts";

export interface AccessWatch {
  /** Aborts once the token no longer gives the role that it gave. */
  lost: AbortSignal;
  close(): void;
}

/** For a request that stays open. The first owner's access can't change while the server runs. */
export function watchAccess({ bus, store }: Platform, token: string, { person, role }: Identity): AccessWatch {
  const lost = new AbortController();
  if (!person) return { lost: lost.signal, close() {} };

  // A look that fails ends the request too. Its client then connects again, and is checked anew.
  const look = (): void =>
    void findByToken(store.db, token).then(
      (now) => now?.role === role || lost.abort(),
      () => lost.abort(),
    );
  const subscriptions = [
    bus.subscribe(accessChanged, (id) => id === person.id && look()),
    bus.subscribe(messagesMissed, look),
  ];
  // The token may have been revoked since it was checked.
  look();
  return {
    lost: lost.signal,
    close() {
      for (const unsubscribe of subscriptions) unsubscribe();
    },
  };
}
