import type { KeyboardEvent } from "react";

/** Safari ends a composition before the key that ends it, and marks that key only with this code. */
const INPUT_METHOD_CODE = 229;

/** An input method's Enter only picks a word, and its Escape only drops one. */
const isComposing = ({ nativeEvent, keyCode }: KeyboardEvent): boolean =>
  nativeEvent.isComposing || keyCode === INPUT_METHOD_CODE;

export const isSendKey = (event: KeyboardEvent): boolean =>
  event.key === "Enter" && !event.shiftKey && !isComposing(event);

export const isCancelKey = (event: KeyboardEvent): boolean => event.key === "Escape" && !isComposing(event);
