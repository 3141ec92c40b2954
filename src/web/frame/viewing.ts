import { useEffect } from "react";
import { createStore, useStore } from "../ui/store.ts";

export interface Viewing {
  /** For the user: "Dataset of Banking77". */
  label: string;
  /** For the model: a sentence with the names and ids of what is on screen. It holds no item's text. */
  description: string;
}

const viewing = createStore<Viewing | null>(null);

/** Says what the user is looking at, for as long as the calling page is shown. */
export function useDescribePage({ label, description }: Viewing): void {
  useEffect(() => {
    viewing.set({ label, description });
    return () => viewing.set(null);
  }, [label, description]);
}

export const useViewing = (): Viewing | null => useStore(viewing);
