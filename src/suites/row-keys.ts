import { clip, oneLine } from "../core/format.ts";
import { unwrapLoneColumn } from "../core/workspace/near-copies.ts";
import { inputGist } from "../core/workspace/template.ts";
import { fingerprintOf } from "../workspace/hash.ts";
import type { NewItem } from "../workspace/index.ts";
import { shortHash } from "../workspace/split.ts";

const GIST_LENGTH = 60;
const HASH_LENGTH = 8;

const hashOfInput = ({ input }: NewItem): string => fingerprintOf(unwrapLoneColumn(input));

/**
 * Names rows that have no id, so that a person can tell them in a diff and no other row's edit changes their names. A
 * row goes by its input, and by its answers too only where another row has that input. Show `count` every row before
 * asking `keyOf` about any.
 */
export function createRowKeys() {
  const inputs = new Map<number, number>();
  const given = new Map<string, number>();

  return {
    count(row: NewItem): void {
      const hash = shortHash(hashOfInput(row));
      inputs.set(hash, (inputs.get(hash) ?? 0) + 1);
    },

    keyOf(row: NewItem): string {
      const { input, expected = null, output = null, checks = [] } = row;
      const ofInput = hashOfInput(row);
      const hash = inputs.get(shortHash(ofInput)) === 1 ? ofInput : fingerprintOf([ofInput, expected, output, checks]);
      const gist = clip(oneLine(inputGist(input).slice(0, 4 * GIST_LENGTH)), GIST_LENGTH).toWellFormed();
      const key = `${gist} #${hash.slice(0, HASH_LENGTH)}`;
      const copy = (given.get(key) ?? 0) + 1;
      given.set(key, copy);
      return copy === 1 ? key : `${key}-${copy}`;
    },
  };
}
