/** The columns of exported items. A file that has them all is imported as it was exported. */
export const ITEM_COLUMNS = ["input", "expected", "output", "tags", "split", "ratings", "checks", "metadata"];

/** Each follows them where any item of the task has it. */
export const LABEL_COLUMNS = ["also_accepted", "synthetic", "confirmed"] as const;

/** Follows them where any item of the task has a group. */
export const GROUP_COLUMN = "group";

/** Comes last, where a person has chosen between two outputs of any item. */
export const PREFERENCES_COLUMN = "preferences";
