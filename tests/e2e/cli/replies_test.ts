/** A command's reply says what the person could not otherwise tell from the result. */
import assert from "node:assert/strict";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

scenario("a note on old work is not work of today", async (world) => {
  await world.repo();
  claudeSession(world, "old", world.cwd, { timestamp: "2025-03-02T12:00:00Z" }).user(
    "Add gift cards",
  );
  await world.ok("import");
  const reply = await world.ok("handoff --next Deploy");
  assert.equal(reply.split("\n")[0], "Added the note to session claude-old: Add gift cards");
  excludes(await world.ok("handoff"), "Added the note");
  excludes(await world.ok("recap"), "gift cards");
  includes(await world.ok("recap --since 2025-03-01"), "gift cards");
});

scenario("a change of kind that shares a personal record says so", async (world) => {
  await world.repo();
  const { id } = await world.json("remember --kind preference --title Squash --body Always");
  includes(
    await world.ok(`edit ${id} --kind decision`),
    "It is shared",
    "To keep it personal: carryover edit decision-squash --personal",
  );
  includes(await world.ok("edit decision-squash --personal"), "to nobody else");
});

scenario("a path that is converted or ambiguous in a subfolder is named", async (world) => {
  await world.repo();
  for (const path of ["src/a.ts", "web/src/a.ts", "web/lib/a.ts"]) {
    write(`${world.cwd}/${path}`, "");
  }
  const noticeFor = async (glob) =>
    (await world.run(["remember", `Keep ${glob} small`, "--path", glob], {
      cwd: `${world.cwd}/web`,
    })).err;
  includes(await noticeFor("src/**"), "from the repository's root", "web/src/**");
  includes(await noticeFor("lib/**"), "as web/lib/**");
  assert.equal(await noticeFor("web/src/**"), "");
  assert.equal(await noticeFor("**/*.ts"), "");
});

scenario("search names the filters and the words that matched nothing", async (world) => {
  await world.repo();
  await world.ok("remember --kind decision --title Exports --body Nightly");
  includes(
    await world.ok("search export --until 2020-01-01 --kind decision"),
    "with the kind and until filters",
  );
  includes(await world.ok("search csv --kind decision"), "Try fewer or other words");
  includes(await world.ok("search csv export"), 'Nothing matches "csv"', "Nightly");
  excludes(await world.ok("search the nightly export"), "Nothing matches");
});

scenario("config unset removes a misspelled key", async (world) => {
  const path = world.configure("budget: 4000 # small\ncaptrue: off\n");
  await world.ok("config unset captrue");
  assert.equal(read(path), "budget: 4000 # small\n");
  includes((await world.run("config unset captrue")).err, 'Did you mean "capture"?');
});

scenario("an import of notes alone counts only records", async (world) => {
  await world.repo();
  write(`${world.cwd}/plan.md`, "# Plan\n\nShip on Friday.\n");
  includes(await world.ok("import plan.md"), "Read 1 file: 1 record.");
});
