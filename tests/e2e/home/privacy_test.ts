import assert from "node:assert/strict";
import { isCaptureAllowedIn } from "../../../src/capture/consent.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, posixScenario, read, scenario, write } from "../../support/world.ts";

function opened(world, settings) {
  world.configure(settings);
  return openContext(world.environment());
}

scenario("a key works in any letter case", async (world) => {
  assert.equal(isCaptureAllowedIn(await opened(world, "Capture: off"), world.root), false);
  const { config } = await opened(world, "IGNORE: [~/a]\ncapture_errors: false");
  assert.deepEqual([config.ignore, config.captureErrors, config.problems], [["~/a"], false, []]);
  await world.ok("config set ignore ~/b");
  excludes(read(`${world.store}/config.yaml`), "~/a");
});

scenario("a near miss of a guarding key stores nothing, and says why", async (world) => {
  const misses = [
    ["ignored: [~/a]", "ignore"],
    ["exclude: [~/a]", "ignore"],
    ["captrue: off", "capture"],
    ["privacy:\n  capture: off", "capture"],
    ["enabled: false", "capture"],
    ['ignore: ["~/a, ~/b"]', "one per entry"],
    ['ignore: ["{~/a,~/b}"]', "one per entry"],
    ['ignore: ["{/a,/b}"]', "one per entry"],
    ["mdoe: remote", "mode"],
    ["capture: off\nCapture: full", "twice"],
    ["ignore: [$CLIENTS/a]", "$CLIENTS"],
  ];
  for (const [settings, named] of misses) {
    includes((await opened(world, settings)).config.writesBlocked ?? "", named);
  }
  assert.equal((await opened(world, "colour: blue")).config.writesBlocked, undefined);

  await world.repo();
  world.configure("ignored: [~/a]");
  await claudeSession(world).user("A client's secret plan").fire("stop");
  excludes(world.stored(), "secret plan");
  includes((await world.run("doctor")).out, "may mean ignore");
});

scenario("ignore takes globs and $HOME, and covers a repository's worktrees", async (world) => {
  const folder = `${world.home}/clients/acme-shop/src`;
  const captures = async (entry, where = folder) =>
    isCaptureAllowedIn(await opened(world, `ignore: [${JSON.stringify(entry)}]`), where);
  for (const entry of ["$HOME/clients", "${HOME}/*/acme-*", "~/clients/**", "**/acme-*", "acme*"]) {
    assert.equal(await captures(entry), false, entry);
  }
  for (const entry of ["$HOME/client", "~/clients/other-*", "/acme*"]) {
    assert.equal(await captures(entry), true, entry);
  }
  const repo = await world.repo();
  await world.git(repo, "worktree", "add", "-q", `${world.root}/far`);
  assert.equal(await captures(repo, `${world.root}/far`), false);
});

posixScenario("new files follow the umask", async (world) => {
  const repo = await world.repo();
  await world.remember("decision", "Cents", "Totals are in cents");
  const script = 'umask 077; "$0" install --host claude --scope global --apply --yes && ' +
    '"$0" promote decision-cents docs/cents.md';
  const { code, err } = await world.exec("sh", ["-c", script, world.executable]);
  assert.equal(code, 0, err);
  for (const path of [`${world.home}/.claude.json`, `${repo}/docs/cents.md`]) {
    assert.equal(Deno.statSync(path).mode & 0o777, 0o600, path);
  }
});

scenario("control characters reach neither a terminal nor a repository", async (world) => {
  const memory = inProcess(world);
  await memory.remember("decision", "Cents", "BODY");
  const [record] = world.files(/cents\.md$/);
  write(record, read(record).replace("BODY", "a\x1b]0;title\x07 \u202eb"));
  const [project] = world.files(/project\.json$/);
  write(project, read(project).replace('"shop"', '"shop\\nfake-row\\u001b[2J\\u202e"'));
  world.configure('"odd\\e[2J\\u202e": 1');
  await memory.call("promote", { id: "decision-cents", dest: "cents.md" });
  const list = await world.ok("project list");
  assert.equal(list.trim().split("\n").length, 1);
  const shown = list + await world.ok("project list --json") + (await world.run("doctor")).out;
  excludes(shown + read(`${memory.cwd}/cents.md`), "\x1b", "\x07", "\u202e");
});
