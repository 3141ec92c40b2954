import { startApp } from "../support/app.ts";

/** The app with no key and no model, whose practice models answer at once. */
export const startOffline = (options = {}) => startApp({ env: { WHETSTONE_PRACTICE_PACE: "0" }, ...options });
