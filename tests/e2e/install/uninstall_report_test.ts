import assert from "node:assert/strict";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const UNINSTALL = "uninstall --host all --scope global --yes";

scenario("uninstall says what happened to each file, once, under its own host", async (world) => {
  const settings = write(`${world.home}/.claude/settings.json`, '{ "model": "opus" }\n');
  await world.install("claude,codex");
  const config = `${world.home}/.codex/config.toml`;
  write(config, `model = "mine"\n${read(config)}`);
  includes(await world.ok(`${UNINSTALL} --dry-run`), "restore   ~/.claude/settings.json");

  const report = await world.ok(UNINSTALL);
  includes(
    report,
    "restored  ~/.claude/settings.json",
    "edited    ~/.codex/config.toml",
    "deleted   ~/.carryover/bin/carryover-hook",
  );
  assert.equal(read(settings), '{ "model": "opus" }\n');
  assert.deepEqual(report.match(/^\w+$/gm), ["claude", "codex"]);
  const paths = report.match(/(?<=^ {2}\w+ +)~[^\s:]+/gm);
  assert.deepEqual(paths, [...new Set(paths)]);
  excludes(report, "unchanged", "skipped");
  includes(await world.ok(UNINSTALL), "Nothing to remove");
});

scenario("uninstall's JSON keeps its rows and statuses", async (world) => {
  write(`${world.home}/.claude/settings.json`, "{}\n");
  await world.install("claude");
  const { results, installedHosts } = await world.uninstall("claude,gemini");
  const { status, removal } = results.find(({ path }) => path.endsWith(".claude/settings.json"));
  assert.deepEqual([status, removal, installedHosts], ["removed", "restored", ["claude"]]);
  assert.ok(results.some(({ host, status }) => host === "gemini" && status === "unchanged"));
});
