import { useEffect } from "react";
import { createStore } from "../ui/store.ts";

const pageTitle = createStore("");

/** Goes before the title of every page, such as "(2) " while two conversations need the user. */
export const titlePrefix = createStore("");

function applyTitle(): void {
  document.title = titlePrefix.get() + [pageTitle.get(), "Whetstone"].filter(Boolean).join(" · ");
}

pageTitle.subscribe(applyTitle);
titlePrefix.subscribe(applyTitle);

export function useTitle(title: string): void {
  useEffect(() => {
    pageTitle.set(title);
    return () => pageTitle.set("");
  }, [title]);
}
