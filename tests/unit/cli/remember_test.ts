import assert from "node:assert/strict";
import { guessKind, guessTitle } from "../../../src/cli/guess_title_and_kind.ts";
import { toRepositoryGlobs } from "../../../src/cli/path_option.ts";
import { scenario, write } from "../../support/world.ts";

Deno.test("one line gives a title and a kind", () => {
  for (
    const [text, title, kind] of [
      ["Always squash the migrations", "Always squash the migrations", "preference"],
      ["Never round, e.g. in v1.2. It loses cents.", "Never round, e.g. in v1.2", "trap"],
      ["We chose Postgres\nfor its locks", "We chose Postgres", "decision"],
      ["The API listens on 8080.", "The API listens on 8080", "fact"],
      ["word ".repeat(50), `${"word ".repeat(19)}word…`, "preference"],
    ]
  ) assert.deepEqual([guessTitle(text), guessKind(text)], [title, kind]);
});

scenario("--path in a subfolder means what exists from there and not from the top", (world) => {
  const top = `${world.root}/shop`;
  for (const file of ["web/src/a.ts", "web/b.md", "web/lib/c.ts", "b.md", "lib/d.ts"]) {
    write(`${top}/${file}`, "");
  }
  const env = { ...world.environment(), cwd: `${top}/web` };
  for (
    const [typed, ...meant] of [
      ["src/a.ts", "web/src/a.ts"],
      ["src\\**", "web/src/**"],
      ["lib/c.ts", "web/lib/c.ts"],
      ["b.md, lib/**", "b.md", "lib/**"],
      ["*.ts", "*.ts"],
      [".", "web"],
      ["../lib/d.ts", "lib/d.ts"],
      ["nowhere/x.ts", "nowhere/x.ts"],
      [`${top}/web/b.md`, "web/b.md"],
    ]
  ) assert.deepEqual(toRepositoryGlobs(env, { checkout: { top } }, [typed]), meant, typed);
});
