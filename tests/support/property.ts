/** Seeded property tests. `CARRYOVER_TEST_SEED` tries other cases. */
import * as fc from "fast-check";

export const seeded = (numRuns = 300) => ({
  seed: Number(Deno.env.get("CARRYOVER_TEST_SEED") ?? 1),
  numRuns,
});

export function property(name, arbitraries, check, runs) {
  Deno.test(
    name,
    () =>
      fc.assert(fc.property(...arbitraries, (...values) => void check(...values)), seeded(runs)),
  );
}

/** Text that is dense in whatever `pieces` a parser minds. */
export const textOf = (pieces, maxLength = 30) =>
  fc.array(
    fc.oneof(
      { arbitrary: fc.constantFrom(...pieces), weight: 4 },
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { maxLength, size: "max" },
  )
    .map((parts) => parts.join(""));
