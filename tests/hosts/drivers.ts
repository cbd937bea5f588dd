/** How each real host is started: a dummy key, the mock model, and no telemetry or updates. */
import assert from "node:assert/strict";
import { samplesNamed } from "../support/samples.ts";
import { NODE } from "../support/tools.ts";
import { EXECUTABLE, program, scenario } from "../support/world.ts";
import { startModel } from "./mock_model.ts";

/**
 * Each host's `driver.ts`. `prepare` comes before `carryover install` and `approve` after it.
 * `command` takes a prompt. `shell`, `briefCall` and `mcpCall` are steps for the mock model, and
 * `signs` says how a channel shows in a request where that is not the usual way. `firesNoPrompt` is
 * set where a headless run has no prompt event, and `needsServer` where it will not start without
 * its MCP servers. With `writesLate`, the transcript may be written after the last hook, and the
 * next command captures the queued session. With `writesAtEnd`, a headless run has no transcript
 * while it lasts.
 *
 * `background` and `timed` are steps that start a command in the background, or with a limit of at
 * most a second. `awaitEnd` makes the step, from the request, by which the host tells how a
 * background command ended. `atExit` is the outcome of a failing command that still runs when a
 * headless run ends: "failed" where the host waits for it, and "stopped" where the host kills it.
 */
export const DRIVERS = Object.fromEntries(
  await Promise.all(
    samplesNamed(/^driver\.ts$/).map(async (
      { host, name },
    ) => [host, (await import(`../samples/${name}`)).default]),
  ),
);

/** Whether a host gets more than the test that backs its labels. A slow fork leaves the rest to its parent. */
export const isTestedFully = (host) =>
  !DRIVERS[host]?.slowFork || !!Deno.env.get("CARRYOVER_TEST_SLOW");

/** A scenario with a mock model, a copy of the executable, and a PATH without Node or Deno. */
export function hostScenario(name, hosts, body) {
  const taken = Deno.env.get("CARRYOVER_TEST_HOSTS")?.split(",") ?? hosts;
  if (!hosts.every((host) => taken.includes(host))) return Deno.test.ignore(name, () => {});
  scenario(name, async (world) => {
    assert.deepEqual(
      [...new Set(Deno.networkInterfaces().map(({ name }) => name))],
      ["lo"],
      "run these with deno task test:hosts",
    );
    const bin = `${world.root}/bin`;
    Deno.mkdirSync(bin);
    for (const tool of "git sh bash env cat id ls nohup ps sleep uname".split(" ")) {
      Deno.symlinkSync(program(tool), `${bin}/${tool}`);
    }
    if (hosts.some((host) => DRIVERS[host].needsNode)) Deno.symlinkSync(NODE, `${bin}/node`);
    Deno.copyFileSync(EXECUTABLE, world.executable = `${bin}/carryover`);
    world.env.PATH = bin;
    const model = startModel();
    const session = async (host, prompt, steps, { cwd, flags = [], fails = false } = {}) => {
      Object.assign(model, { steps, requests: [] });
      const [command, ...args] = DRIVERS[host].command(prompt, ...flags);
      const result = await world.exec(command, args, {
        cwd,
        env: DRIVERS[host].env(model.url),
        signal: AbortSignal.timeout(240_000),
      });
      assert.equal(result.code !== 0, fails, `${host}: ${result.err}${result.out}`);
      return { ...result, requests: model.requests };
    };
    const install = async (scope = "global") => {
      await world.install(hosts.map((host) => DRIVERS[host].installs ?? host).join(), scope);
      for (const host of hosts) await DRIVERS[host].approve?.(world);
    };
    try {
      await world.repo();
      for (const host of hosts) await DRIVERS[host].prepare?.(world, model.url);
      await body(world, { session, install, model });
    } finally {
      await model.close();
    }
  });
}
