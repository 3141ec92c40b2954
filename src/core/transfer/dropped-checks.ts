/** Ends every warning of an import about a row's check that is not run, or not in full. Such an eval is incomplete. */
export const CHECK_LEFT_OUT = "was left out, and the item kept.";
