/**
 * The embeddings, overrides and isolates of bidirectional text, which make a line read in another order than it is
 * stored. The marks that Arabic and Hebrew text needs are not among them.
 */
const BIDI_CONTROLS = "\\u202a-\\u202e\\u2066-\\u2069";
const UNSAFE = new RegExp(`[^\\P{Cc}\\n\\t]|[${BIDI_CONTROLS}]`, "gu");
/** `JSON.stringify` escapes the other control characters, but not DEL and the C1 controls, which some terminals obey. */
const UNSAFE_IN_JSON = new RegExp(`[\\x7f-\\x9f${BIDI_CONTROLS}]`, "g");

/** Replaces the characters that would let a text drive a terminal. */
export const replaceControls = (text: string): string => text.replace(UNSAFE, "\uFFFD");

/** The same JSON, with those characters escaped. */
export const escapeControls = (json: string): string =>
  json.replace(UNSAFE_IN_JSON, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
