import assert from "node:assert/strict";
import { startServer } from "../../support/mcp.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { includes, posixScenario, scenario, write } from "../../support/world.ts";

/** A time of a whole second would stand for all of that second. */
const now = () => new Date().toISOString().replace(".000Z", ".001Z");

posixScenario(
  "a session that the bridge saw with CARRYOVER_OFF=1 is not imported",
  async (world) => {
    const cwd = await world.repo();
    await world.remember("trap", "Cents", "Totals are integers");
    await world.install("claude");
    const path = `${world.home}/.claude/projects/p/s.jsonl`;
    const input = JSON.stringify({ session_id: "s", transcript_path: path, cwd, prompt: "Totals" });
    for (const event of ["session-start", "prompt", "pre-tool", "stop"]) {
      const { code, out } = await world.exec(
        `${world.store}/bin/carryover-hook`,
        [event, "--host", "claude"],
        { input, env: { CARRYOVER_OFF: "1" } },
      );
      assert.deepEqual([code, out], [0, ""]);
      if (event === "prompt") write(path, line(cwd, "user", "A private question"));
    }
    includes(await world.ok("import"), "Left out 1 turn in 1 session: CARRYOVER_OFF=1 was set");
    assert.deepEqual(world.entries(), []);
  },
);

scenario("in remote mode, the server is not sent what was kept out", async (world, another) => {
  const serverHome = another();
  const { url } = await startServer(serverHome);
  const [shop, clients] = [await world.repo(), await world.repo("clients")];
  world.configure(`mode: remote\nurl: ${url}\nignore: ["${clients}"]\n`);
  const session = claudeSession(world);
  const say = (cwd, text) =>
    write(session.path, line(cwd, "user", text, { timestamp: now() }), {
      append: true,
    });
  say(shop, "Before");
  say(clients, "In the ignored folder");
  await world.ok("config set capture off");
  say(shop, "While capture was off");
  await world.ok("config set capture full");
  say(shop, "After");
  await session.fire("stop");
  await world.ok("import");
  assert.deepEqual(serverHome.said(), ["Before", "After"]);
});
