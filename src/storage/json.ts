declare const holds: unique symbol;

/**
 * A text column that holds a `T` as JSON. All free text is stored this way, names included:
 * SQLite's driver cuts a string at NUL, and Postgres refuses it.
 */
export type Json<T> = string & { readonly [holds]: T };

export const toJson = <T>(value: T): Json<T> => JSON.stringify(value) as Json<T>;

export const fromJson = <T>(text: Json<T>): T => JSON.parse(text);
