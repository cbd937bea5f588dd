import assert from "node:assert/strict";
import { line } from "../../support/transcripts.ts";
import { includes, posixScenario, write } from "../../support/world.ts";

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
