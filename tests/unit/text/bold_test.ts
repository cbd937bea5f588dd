import assert from "node:assert/strict";
import { withoutBoldMarkers } from "../../../src/text/bold.ts";

Deno.test("bold markers are removed, and other stars are kept", () => {
  assert.equal(
    withoutBoldMarkers("**Note:** edit **.env** and **the `src/**` rule**, then (**/review**)"),
    "Note: edit .env and the `src/**` rule, then (/review)",
  );
  const unchanged = [
    "src/**/a and lib/**",
    "**/dist/**",
    "f(**a, **b)",
    "2**8 or 2**9",
    "a ** b **",
  ];
  for (const text of unchanged) assert.equal(withoutBoldMarkers(text), text);
});
