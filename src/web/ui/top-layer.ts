import { autoUpdate, flip, offset, shift, type UseFloatingOptions } from "@floating-ui/react";

/** Keeps a floating element beside its anchor and on screen. */
export const ON_SCREEN: UseFloatingOptions = {
  strategy: "fixed",
  middleware: [offset(6), flip({ padding: 8 }), shift({ padding: 8 })],
  whileElementsMounted: autoUpdate,
};

/** A ref for a `popover` element. The browser's top layer is above dialogs, and no scrolling parent clips it. */
export const showInTopLayer = (element: HTMLElement | null): void => element?.showPopover();
