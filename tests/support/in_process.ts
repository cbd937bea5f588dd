/** The product, called in this process: quicker than the executable, and on any platform or clock. */
import assert from "node:assert/strict";
import { runHook } from "../../src/events/dispatch.ts";
import { findHost } from "../../src/hosts/catalog.ts";
import { openContext } from "../../src/hosts/open_context.ts";
import { importHistory } from "../../src/import/histories.ts";
import { runInstaller, selectHosts } from "../../src/install/installer.ts";
import { CHANNELS } from "../../src/install/plan.ts";
import { performOperation } from "../../src/operations/perform.ts";
import { apiOperations, toolOperations } from "../../src/operations/table.ts";
import { requireProject } from "../../src/projects/identify.ts";
import { HOUR } from "../../src/system/time.ts";
import { line } from "./transcripts.ts";
import { write } from "./world.ts";

/** An environment with a stand-in for the executable on its PATH. */
export function environmentOn(world, platform, more = {}) {
  write(`${world.root}/bin/carryover${platform === "windows" ? ".exe" : ""}`, "", { mode: 0o755 });
  return world.environment(platform, { PATH: `${world.root}/bin`, ...more });
}

export async function installIn(env, hosts, request = {}) {
  return await runInstaller(await openContext(env), {
    hosts: selectHosts(env, [hosts]),
    scope: "global",
    policy: "update",
    channels: CHANNELS,
    tools: toolOperations(),
    apply: true,
    ...request,
  });
}

const operationNamed = (name) =>
  [...toolOperations(), ...apiOperations()].find((operation) => operation.name === name);

/**
 * A project's memory, driven in this process through the operations and hooks that the executable
 * runs. `clock.now` is the time that they see.
 */
export function inProcess(world, { cwd = `${world.root}/work/shop`, variables } = {}) {
  Deno.mkdirSync(cwd, { recursive: true });
  if (world.cwd === world.home) world.cwd = cwd;
  const clock = { now: undefined };
  const env = { ...world.environment("linux", variables), cwd, now: () => clock.now ?? Date.now() };
  const memory = {
    cwd,
    env,
    clock,

    async open() {
      const context = await openContext(env);
      return { context, project: await requireProject(context, cwd) };
    },

    /** Runs an operation by its name, and gives its result. */
    async call(name, input = {}, caller = { origin: "person" }) {
      const { context, project } = await memory.open();
      return await performOperation(context, project, operationNamed(name), input, caller);
    },

    /** The same, as the text that a person or a model gets. */
    async text(name, input, caller) {
      return operationNamed(name).formatText(await memory.call(name, input, caller), env.now());
    },

    async remember(kind, title, body, more = {}) {
      return (await memory.call("remember", { kind, title, body, ...more })).id;
    },

    /** Fires a hook, and gives its reply. A fault that it would only journal fails the test. */
    async hook(event, host, payload, more = {}) {
      const report = { at: env.now(), host, event };
      const context = await openContext({ ...env, variables: { ...env.variables, ...more } });
      const sent = JSON.parse(JSON.stringify({ cwd, ...payload }));
      const reply = await runHook(context, {
        event,
        registered: findHost(host),
        payload: sent,
        report,
      });
      assert.equal(report.error, undefined);
      return reply;
    },

    /** Imports transcripts: those at `paths`, or all that the hosts' own folders hold. */
    async import(...paths) {
      return await importHistory(await openContext(env), { paths });
    },

    /** Imports one session of these messages, the person's and the agent's in turn. */
    async converse(id, texts, at = env.now() - HOUR) {
      const lines = texts.map((text, index) =>
        line(cwd, index % 2 ? "assistant" : "user", text, {
          timestamp: new Date(at + index).toISOString(),
        })
      );
      await memory.import(write(`${world.root}/transcripts/${id}.jsonl`, lines.join("")));
      return `claude-${id}`;
    },
  };
  return memory;
}
