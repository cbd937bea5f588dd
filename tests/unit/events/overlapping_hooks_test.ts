/** Hooks that are registered twice, or that a host runs at the same time. */
import assert from "node:assert/strict";
import { readSessionState, withSessionState } from "../../../src/events/session_state.ts";
import { sessionName } from "../../../src/home/layout.ts";
import { statePath } from "../../../src/home/state.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

const REQUEST = "Add a discount to the cart";

/** Fires the hooks of one Copilot session that has no transcript, 50 ms apart. */
function copilotSession(world, session_id = "s1") {
  const memory = inProcess(world);
  memory.clock.now = Date.now();
  const fire = (event, payload) => {
    memory.clock.now += 50;
    return memory.hook(event, "copilot", { session_id, ...payload });
  };
  return {
    memory,
    fire,
    start: () => fire("session-start", { source: "new" }),
    prompt: (prompt = REQUEST) => fire("prompt", { prompt }),
    command: (tool_use_id, command) =>
      fire("post-tool", { tool_use_id, tool_name: "Bash", tool_input: { command } }),
    async state() {
      const { context, project } = await memory.open();
      return readSessionState(context.env, project.id, sessionName("copilot", session_id));
    },
    /** A hook that runs without the lock sees the state from before the hook that holds it. */
    async forgetState() {
      const { context, project } = await memory.open();
      const name = sessionName("copilot", session_id);
      Deno.removeSync(statePath(context.env, "sessionState", project.id, name));
    },
  };
}

const storedValues = (world, type, field) =>
  world.entries().filter((entry) => entry.type === type).map((entry) => entry[field]);

// "s" is a session-start hook, and "p" is a prompt hook.
for (const order of ["sspp", "spsp", "spps", "pssp", "psps", "ppss"]) {
  scenario(`two starts and two prompts in the order ${order} count once each`, async (world) => {
    const { start, prompt, state } = copilotSession(world);
    const replies = [];
    for (const hook of order) replies.push(await (hook === "s" ? start() : prompt()));
    assert.equal(replies.filter((reply) => reply.includes("<carryover-brief>")).length, 1);
    assert.deepEqual(storedValues(world, "user", "text"), [REQUEST]);
    assert.equal((await state()).tally.hooked, 1);
  });
}

scenario("the end of a turn and the end of a session are stored once", async (world) => {
  const { prompt, fire } = copilotSession(world);
  await prompt();
  for (const event of ["stop", "stop", "session-end", "session-end"]) await fire(event);
  assert.deepEqual(world.entries().map(({ type }) => type), ["session", "user", "turn-end", "end"]);
});

scenario("parallel commands whose hooks interleave are stored once each", async (world) => {
  const { prompt, command } = copilotSession(world);
  await prompt();
  for (let registration = 1; registration <= 2; registration++) {
    await command("call-1", "npm test");
    await command("call-2", "npm run lint");
  }
  assert.deepEqual(storedValues(world, "tool", "command"), ["npm test", "npm run lint"]);
});

scenario(
  "a second prompt hook that misses the first hook's state stores nothing",
  async (world) => {
    const { prompt, forgetState } = copilotSession(world);
    await prompt();
    await forgetState();
    await prompt();
    assert.deepEqual(storedValues(world, "user", "text"), [REQUEST]);
  },
);

scenario("a prompt or command that is really repeated is stored again", async (world) => {
  const { memory, prompt, command, fire } = copilotSession(world);
  await prompt();
  await fire("stop");
  await prompt();
  await prompt("Then update the docs");
  await prompt();
  memory.clock.now += 5000;
  await prompt();
  assert.deepEqual(
    storedValues(world, "user", "text"),
    [REQUEST, REQUEST, "Then update the docs", REQUEST, REQUEST],
  );
  await command("call-1", "npm test");
  await command("call-2", "npm test");
  for (const line of ["npm test", "npm run lint", "npm test"]) await command(undefined, line);
  assert.deepEqual(
    storedValues(world, "tool", "command"),
    ["npm test", "npm test", "npm test", "npm run lint", "npm test"],
  );
});

scenario(
  "a slow hook and a hook that stopped waiting for it both keep their state",
  async (world) => {
    const { context, project } = await inProcess(world).open();
    const withState = (work) => withSessionState(context, project.id, "copilot-s1", work);
    await withState((state) => Object.assign(state, { owed: true, shortHandoff: "claude-a" }));
    await withState(async (slow) => {
      Object.assign(slow, { briefed: 1, owed: false, shortHandoff: undefined });
      await withState((quick) => Object.assign(quick, { turnBegan: 2 }));
    });
    assert.deepEqual(
      readSessionState(context.env, project.id, "copilot-s1"),
      { shown: [], owed: false, briefed: 1, turnBegan: 2 },
    );
  },
);
