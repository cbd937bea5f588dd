import assert from "node:assert/strict";
import { VERSION } from "../../../mod.ts";
import { excludes, includes, posixScenario, read, scenario } from "../../support/world.ts";

scenario("bare carryover shows the status and the next useful command", async (world) => {
  includes(await world.ok([]), "not a project", "carryover install --apply");
  await world.repo();
  await world.install("claude");
  await world.remember("trap", "One", "x");
  includes(await world.ok([]), "Project shop", "1 trap", "Next: carryover import");
  assert.equal(await world.ok("--version"), `${VERSION}\n`);
  const help = await world.ok("--help");
  includes(help, "Set up:", "Memory:", "Examples:");
  excludes(help + await world.ok("doctor"), "\x1b");
  includes(await world.ok("hook --help"), "session-start");
});

scenario(
  "an error is one line that names the cause, with exit 2 for wrong usage",
  async (world) => {
    await world.repo();
    const cases = [
      ["serach x", 2, "Did you mean search"],
      ["search x --limt 3", 2, "Did you mean --limit"],
      ["search x --limit many", 2, "whole number"],
      ["search x --since someday", 2, '"someday"'],
      ["search x --topic gossip", 2, "problems, architecture"],
      [`search ${"x".repeat(5000)}`, 2, "limit of 4096"],
      ["remember --kind rumour --title a --body b", 2, "trap, decision"],
      ["remember --kind trap --body b", 2, "--title"],
      ["remember --kind trap --title a --body -", 1, "over the limit", "x".repeat(300_000)],
      ["brief --budget 10", 2, "at least 512"],
      ["get trap-absent", 1, '"trap-absent"'],
      ["brief --project nowhere", 1, '"nowhere"'],
      ["config set budgt 1", 2, 'Did you mean "budget"'],
      ["config set capture most", 2, "full, metadata, off"],
      ["sync", 2, "--remote"],
    ];
    for (const [args, expected, cause, input] of cases) {
      const { code, out, err } = await world.run(args, { input });
      assert.deepEqual(
        [code, out, err.trim().split("\n").length],
        [expected, "", 1],
        `${args}: ${err}`,
      );
      includes(err, cause);
    }
    assert.equal(
      JSON.parse((await world.run("get trap-absent --json")).out).error.code,
      "NOT_FOUND",
    );
  },
);

scenario("config keeps comments, and takes numbers, lists and nested keys", async (world) => {
  const path = world.configure("# Mine\nbudget: 4000 # small\nguard:\n  allow:\n    - a\n");
  for (
    const args of [
      "budget 5000",
      "capture off",
      "recall false",
      "guard.allow b c",
      "guard.block *.{x,y},d",
    ]
  ) await world.ok(`config set ${args}`);
  await world.ok("config unset recall");
  assert.equal(
    read(path),
    '# Mine\nbudget: 5000 # small\nguard:\n  allow: [b, c]\n  block:\n    - "*.{x,y}"\n    - d\ncapture: off\n',
  );
  assert.equal(await world.ok("config get capture"), "off\n");
  const { budget, recall, checkpointEvery } = await world.json("config");
  assert.deepEqual([budget, recall, checkpointEvery], [5000, true, 15]);
});

scenario("config says when it shows a default in place of what the file holds", async (world) => {
  world.configure("capture: Metadata\nbudgt: 600\nguard: [notes]\n");
  for (const args of ["config", "config --json", "config get capture"]) {
    const { code, err } = await world.run(args);
    assert.equal(code, 0);
    includes(err, 'Invalid capture "Metadata"', 'Unknown key "budgt"', "Invalid guard");
  }
});

scenario("config says when every project begins to go to a server", async (world) => {
  const noticeAfter = async (args) => (await world.run(args)).err;
  assert.equal(await noticeAfter("config set url http://127.0.0.1:1"), "");
  includes(await noticeAfter("config set mode hybrid"), "every project", "hybridProjects");
  assert.equal(await noticeAfter("config set hybridProjects shop"), "");
});

posixScenario("a closed pipe is no error", async (world) => {
  const child = world.start(world.executable, "install --host all --scope global".split(" "));
  await child.stdout.cancel();
  assert.deepEqual([(await child.status).code, await new Response(child.stderr).text()], [0, ""]);
});
