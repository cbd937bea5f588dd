/** Doctor says ok only for what it has checked, and its first advice names the cause. */
import assert from "node:assert/strict";
import { diagnose } from "../../../src/doctor/doctor.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { startServer } from "../../support/mcp.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, posixScenario, scenario, write } from "../../support/world.ts";

const checksOf = async (world, env) =>
  JSON.parse((await world.run("doctor --json", { env })).out).checks;
const named = (checks, id) => checks.find((check) => check.id === id);

scenario("a folder is called private only if its mode was read", async (world) => {
  excludes(named(await checksOf(world), "vault.mode").message, "private");
  await world.repo();
  await world.remember("fact", "First", "Makes the folder");
  const checks = await diagnose(await openContext(world.environment("windows")));
  assert.equal(named(checks, "vault.mode").status, "skip");
  includes(named(checks, "vault.mode").message, "not checked on Windows");
});

scenario("an index that is being written is not passed", async (world) => {
  await world.repo();
  await claudeSession(world).user("Add gift cards").fire("stop");
  await world.ok("search gift");
  assert.equal(named(await checksOf(world), "vault.index").status, "ok");
  write(`${world.files(/\.(?:sqlite|db)$/, "state")[0]}-journal`, "");
  assert.equal(named(await checksOf(world), "vault.index").status, "skip");
});

posixScenario("a missing or broken git is reported, and the guard is not passed", async (world) => {
  await world.repo();
  assert.equal(named(await checksOf(world), "executable.git").status, "ok");
  const env = { PATH: `${world.root}/bin` };
  const checks = await checksOf(world, env);
  assert.equal(named(checks, "executable.git").status, "warn");
  includes(named(checks, "executable.git").message, "git is not on PATH", "sync");
  assert.equal(named(checks, "guard").status, "skip");
  write(`${env.PATH}/git`, "#!/bin/sh\necho no developer tools >&2; exit 1\n", { mode: 0o755 });
  includes(named(await checksOf(world, env), "executable.git").message, "no developer tools");
});

scenario("a missing or refused token is the first advice", async (world, another) => {
  const server = await startServer(another());
  await world.repo();
  await world.install("claude");
  const causes = { "": "CARRYOVER_TOKEN is not set", "wrong": "does not accept", "é": "ASCII" };
  for (const mode of ["remote", "hybrid"]) {
    world.configure(`mode: ${mode}\nurl: ${server.url}\n`);
    for (const [token, cause] of Object.entries(causes)) {
      const env = { CARRYOVER_TOKEN: token };
      await world.hook("session-start", "claude", { session_id: token }, { env });
      const checks = await checksOf(world, env);
      const first = checks.find(({ id, fix }) => fix && id !== "executable.path");
      includes(first.message, cause);
      includes(first.fix, "carryover token add", "CARRYOVER_TOKEN");
      assert.equal(!!named(checks, "vault.records"), mode === "hybrid");
      const { err } = await world.run(mode === "remote" ? "list" : "sync", { env });
      includes(err, cause, "carryover token add");
      excludes(err, "Cannot reach", "config set url");
    }
  }
  await server.stop();
  includes(named(await checksOf(world), "server").fix, "server is running", "config set url");
});
