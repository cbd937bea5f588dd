/** Backups may hold keys, so a removal keeps only those that are still of use. */
import assert from "node:assert/strict";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { excludes, includes, read, scenario, write } from "../../support/world.ts";

const SETTINGS = '{ "env": { "ACME": "plumwalrus" } }\n';
const backups = (world) => world.files(/./, "state/backups").map(read).sort();

scenario("uninstall deletes its backups and orphans, and keeps another host's", async (world) => {
  const settings = write(`${world.home}/.claude/settings.json`, SETTINGS);
  const toml = write(`${world.home}/.codex/config.toml`, "model   = 'x'");
  await world.install("claude,codex");
  write(`${world.store}/state/backups/mcp.json.20250101T000000.000Z.2be471`, "an orphan");
  await world.ok("uninstall --host claude --scope global --dry-run");
  assert.equal(backups(world).length, 3);
  includes(await world.ok("uninstall --host claude --scope global --yes"), "Deleted 2 backups");
  assert.deepEqual(backups(world), ["model   = 'x'"]);
  excludes(world.stored(), "plumwalrus");
  assert.deepEqual((await world.uninstall("codex")).backups, { removed: 1, kept: [] });
  assert.deepEqual([read(settings), read(toml), backups(world)], [SETTINGS, "model   = 'x'", []]);
});

scenario("the backup of a file that two hosts share goes with the last of them", async (world) => {
  const notes = write(`${await world.repo()}/AGENTS.md`, "Mine  ");
  const env = environmentOn(world, "linux");
  await installIn(env, "codex,zed", { scope: "local" });
  await installIn(env, "codex", { scope: "local", remove: true });
  assert.deepEqual(backups(world), ["Mine  "]);
  await installIn(env, "zed", { scope: "local", remove: true });
  assert.deepEqual([read(notes), backups(world)], ["Mine  ", []]);
});

scenario("the backups of a deleted clone go with the next removal", async (world) => {
  const repo = await world.repo();
  write(`${repo}/.claude/settings.json`, SETTINGS);
  await installIn(environmentOn(world, "linux"), "claude", { scope: "local" });
  Deno.removeSync(repo, { recursive: true });
  world.cwd = world.home;
  await installIn(environmentOn(world, "linux"), "codex", { remove: true });
  assert.deepEqual(backups(world), []);
});

scenario("a removal without receipts leaves no backup", async (world) => {
  write(`${world.home}/.claude/settings.json`, SETTINGS);
  const env = environmentOn(world, "linux");
  await installIn(env, "claude");
  Deno.removeSync(`${world.store}/state/receipts.json`);
  await installIn(env, "claude", { remove: true });
  assert.deepEqual(backups(world), []);
});

scenario("a refused removal keeps its backup for the next try", async (world) => {
  const settings = write(`${world.home}/.claude/settings.json`, SETTINGS);
  const env = environmentOn(world, "linux");
  await installIn(env, "claude");
  const installed = read(settings);
  write(settings, "{ broken");
  await installIn(env, "claude", { remove: true });
  assert.deepEqual(backups(world), [SETTINGS]);
  write(settings, installed);
  await installIn(env, "claude", { remove: true });
  assert.deepEqual([read(settings), backups(world)], [SETTINGS, []]);
});

scenario("a replaced file's backup goes once the file is back", async (world) => {
  const rule = write(`${world.home}/.claude/rules/carryover.md`, "My rule\n");
  const env = environmentOn(world, "linux");
  await installIn(env, "claude", { policy: "force" });
  await installIn(env, "claude", { remove: true });
  assert.deepEqual([read(rule), backups(world)], ["My rule\n", []]);
});

scenario("the only copy of the user's text is kept and named", async (world) => {
  const rule = write(`${world.home}/.claude/rules/carryover.md`, "My rule\n");
  await world.install("claude", "global", "--force");
  // Earlier releases gave such a backup no suffix.
  const [backup] = world.files(/./, "state/backups");
  Deno.renameSync(backup, backup.replace(".replaced", ""));
  const receipts = `${world.store}/state/receipts.json`;
  write(receipts, read(receipts).replace(".replaced", ""));
  write(rule, "My second rule\n");
  const skill = `${world.home}/.claude/skills/carryover-memory/SKILL.md`;
  const edited = read(write(skill, `${read(skill)}My addition\n`));
  const out = await world.ok("uninstall --host claude --scope global --yes");
  includes(out, "only copies", "backups/SKILL.md.", "backups/carryover.md.");
  assert.equal((await world.uninstall("all")).backups.kept.length, 2);
  assert.deepEqual([read(rule), backups(world)], ["My second rule\n", [edited, "My rule\n"]]);
});
