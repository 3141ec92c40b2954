import fc from "fast-check";
import { expect, test } from "vitest";
import { createHashMap } from "../../src/workspace/hash-map.ts";

// Many of these share their low bits, and so their first slot.
const hash = fc.oneof(
  fc.maxSafeNat(),
  fc.tuple(fc.nat(40), fc.nat(3)).map(([high, low]) => high * 2 ** 32 + low),
);

test("a map of hashes answers as a Map does, through collisions and growth", () => {
  const steps = fc.array(fc.tuple(hash, fc.maxSafeNat()), { maxLength: 400, size: "max" });
  fc.assert(
    fc.property(steps, (entries) => {
      const [ours, plain] = [createHashMap(), new Map()];
      for (const [key, value] of entries) {
        expect(ours.get(key)).toBe(plain.get(key));
        ours.set(key, value);
        plain.set(key, value);
      }
      expect([...plain.keys()].map(ours.get)).toEqual([...plain.values()]);
    }),
    { seed: 1, numRuns: 50 },
  );
});
