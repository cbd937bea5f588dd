import assert from "node:assert/strict";
import { withoutBoldMarkers } from "../../../src/text/bold.ts";
import { steps, storyOf } from "../../support/story.ts";
import { includes, scenario } from "../../support/world.ts";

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

scenario("a glob keeps its stars in search results and in the quotes of why", async (world) => {
  const memory = await storyOf(world);
  await memory.session([
    "Exclude **all** of src/**/gen/** from the linter",
    steps.edit(`${memory.cwd}/lint.json`),
    steps.fail("eslint 'lib/**/*.js'", "Error: no linter config matches lib/**/*.js"),
  ]);
  includes(
    await memory.text("search", { query: "linter" }),
    "Exclude all of src/**/gen/** from the **linter**",
    "eslint 'lib/**/*.js'",
  );
  includes(await memory.text("why", { target: "lint.json" }), "all of src/**/gen/** from");
});
