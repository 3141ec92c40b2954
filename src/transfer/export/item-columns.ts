/** The columns of exported items. A file that has them all is imported as it was exported. */
export const ITEM_COLUMNS = ["input", "expected", "output", "tags", "split", "ratings", "checks", "metadata"];
