import { type RefCallback, type RefObject, useCallback } from "react";

/**
 * A ref for an area whose buttons go once they are pressed, as Approve, Stop and Retry do. The focus then moves to
 * `field`, where the browser would drop it to the top of the page.
 */
export function useFocusFallback(field: RefObject<HTMLElement | null>): RefCallback<HTMLElement> {
  return useCallback(
    (area) => {
      if (!area) return;
      let focused: Element | null = null;
      const note = (): void => {
        focused = document.activeElement;
      };
      const observer = new MutationObserver(() => {
        if (focused?.isConnected !== false) return;
        focused = null;
        if (document.activeElement === document.body) field.current?.focus();
      });
      area.addEventListener("focusin", note);
      observer.observe(area, { childList: true, subtree: true });
      return () => {
        area.removeEventListener("focusin", note);
        observer.disconnect();
      };
    },
    [field],
  );
}
