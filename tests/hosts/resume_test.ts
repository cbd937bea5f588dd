/** `resume --whole`, forks and Codex's own importer, with the real hosts. */
import assert from "node:assert/strict";
import { dirname } from "pathe";
import { spokenIn } from "../support/samples.ts";
import { inputOf } from "../support/streams.ts";
import { excludes, includes, occurrences, write } from "../support/world.ts";
import { DRIVERS, hostScenario } from "./drivers.ts";

const REQUEST = "Add a discount to the cart";
const OTHER = "Fix the login redirect loop";
const SECRET = `ghp_${"a1B2".repeat(9)}`;
const ANSWER = `The discount is half done. ${"It rounds down. ".repeat(500)}Totals are next.`;
const FAILING = {
  claude: { tool: "Bash", input: { command: "sh check-prices.sh" } },
  codex: { tool: "exec_command", input: { cmd: "sh check-prices.sh" } },
};

const handoffIn = async (world) => (await world.json("handoff")).handoff;

for (const [first, second] of [["claude", "codex"], ["codex", "claude"]]) {
  hostScenario(
    `${second} resumes the whole of a conversation from ${first}, and it is stored once`,
    [first, second],
    async (world, { session, install }) => {
      await install();
      await session(first, `${REQUEST}. The token is ${SECRET}`, [FAILING[first], {
        text: ANSWER,
      }]);
      const original = (await handoffIn(world)).session;
      await session(first, OTHER, [{ text: "Fixed." }]);
      const before = spokenIn(world.entries());

      // Claude Code shortens the name of a folder that is this deep.
      const cwd = dirname(write(`${world.cwd}/${"deep_".repeat(45)}/file`, ""));
      const { hostSession, command } = await world.json(`resume discount --in ${second} --whole`, {
        cwd,
      });
      const [program, verb, id] = command.split(" ");
      assert.deepEqual([program, id], [second, hostSession]);
      const { requests } = await session(second, "Go on", [{ text: "Totals are in." }], {
        cwd,
        flags: [verb, id],
      });
      includes(requests[0], ANSWER, "[Ran: sh check-prices.sh → failed", `[${original}]`);
      excludes(requests[0], SECRET);

      assert.deepEqual(
        spokenIn(world.entries()).sort(),
        [...before, "Go on", "Totals are in."].sort(),
      );
      await world.ok("import");
      assert.equal(occurrences(world.said().join(), REQUEST), 1);
      const { session: latest, task, continues } = await handoffIn(world);
      assert.deepEqual([latest, continues], [`${second}-${hostSession}`, [original]]);
      includes(task, REQUEST);
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
    },
  );
}

hostScenario(
  "a fork in Claude Code carries on its parent's task",
  ["claude"],
  async (world, { session, install }) => {
    await install();
    await session("claude", REQUEST, [FAILING.claude, { text: "Half done." }]);
    const parent = (await handoffIn(world)).session;
    await session("claude", OTHER, [{ text: "Fixed." }]);
    const flags = ["--resume", parent.slice("claude-".length), "--fork-session"];
    await session("claude", "yes, but only on Mondays", [{ text: "Mondays it is." }], { flags });
    const { task, continues, answer } = await handoffIn(world);
    assert.deepEqual([task, continues, answer], [REQUEST, [parent], "Mondays it is."]);
    assert.equal(occurrences(world.said().join(), REQUEST), 1);
  },
);

/** Has Codex import every Claude Code session that it finds, as its first-run screen offers. */
async function importIntoCodex(world) {
  const [program] = DRIVERS.codex.command("");
  const child = world.start(program, ["app-server"], {
    stderr: "null",
    env: { MOCK_API_KEY: "dummy" },
  });
  const { send, next } = inputOf(child);
  const call = async (id, method, params) => {
    await send({ id, method, params });
    return (await next((message) => message.id === id)).result;
  };
  await call(1, "initialize", { clientInfo: { name: "test", version: "1" } });
  const { items } = await call(2, "externalAgentConfig/detect", {
    includeHome: true,
    cwds: [world.cwd],
  });
  const migrationItems = items.filter(({ itemType }) => itemType === "SESSIONS");
  await send({ id: 3, method: "externalAgentConfig/import", params: { migrationItems } });
  const { params } = await next(({ method }) => method === "externalAgentConfig/import/completed");
  child.kill();
  return params.itemTypeResults.flatMap(({ successes }) => successes);
}

hostScenario(
  "a session that Codex imports displaces nothing, and work on it carries on the original",
  ["claude", "codex"],
  async (world, { session, install }) => {
    await install();
    await session("claude", REQUEST, [FAILING.claude, { text: "Half done." }]);
    const original = (await handoffIn(world)).session;
    await session("claude", OTHER, [{ text: "Fixed." }]);
    const before = world.entries();
    const copies = await importIntoCodex(world);
    assert.equal(copies.length, 2);
    await world.ok("import");
    assert.deepEqual([(await handoffIn(world)).task, world.entries()], [OTHER, before]);
    const { target } = copies.find(({ source }) => source.includes(original.slice(-36)));
    await session("codex", "Go on", [{ text: "Totals are in." }], { flags: ["resume", target] });
    const { task, continues, answer } = await handoffIn(world);
    assert.deepEqual([task, continues, answer], [REQUEST, [original], "Totals are in."]);
  },
);
