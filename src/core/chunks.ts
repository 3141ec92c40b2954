/** By default of a size that keeps a statement well under both databases' limits on parameters. */
export function* chunksOf<T>(all: T[], size = 500): Generator<T[]> {
  for (let from = 0; from < all.length; from += size) yield all.slice(from, from + size);
}
