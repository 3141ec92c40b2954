import { useSyncExternalStore } from "react";
import type { z } from "zod";

/** A value of this tab that code outside React can set, and any component can follow with `useStore`. */
export interface Store<T> {
  get(): T;
  set(value: T): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<T>(initial: T): Store<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** A store that the browser remembers. The schema's `catch` gives its first value. */
export function createPreference<T extends string>(name: string, schema: z.ZodCatch<z.ZodType<T>>): Store<T> {
  const key = `whetstone.${name}`;
  const store = createStore<T>(schema.parse(localStorage.getItem(key)));
  store.subscribe(() => localStorage.setItem(key, store.get()));
  return store;
}

export const useStore = <T>(store: Store<T>): T => useSyncExternalStore(store.subscribe, store.get);
