/** The checkpoint for a commit that only the transcript shows. */
import assert from "node:assert/strict";
import { COMMIT_CHECKPOINT as LINE, committing, stageNewFile } from "../../support/committing.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, posixScenario } from "../../support/world.ts";

/** Starts a session whose `turn` runs a command, fires `stop`, and gives the next prompt's reply. */
async function transcribed(world, start) {
  const session = claudeSession(world);
  const agent = await start("claude", session.payload);
  const turn = async (command, { hasToolHook } = {}) => {
    session.user(`Run ${command}`);
    await stageNewFile(world);
    const { code, out, err } = await world.exec("sh", ["-c", command]);
    session.tool("Bash", { command }, out + err, code !== 0).agent("Done");
    if (hasToolHook) {
      const call = { tool_name: "Bash", tool_input: { command }, tool_response: { stdout: out } };
      includes(await agent.fire("post-tool", call), LINE);
    }
    assert.equal(await agent.stop(), "");
    return await agent.prompt(`Go on after ${command}`);
  };
  return { turn };
}

posixScenario("a commit that no tool hook saw is followed up at the next prompt", async (world) => {
  const { turn } = await transcribed(world, (await committing(world)).start);
  assert.equal(await turn("git commit --dry-run -m Cart"), "");
  assert.equal(await turn("git reset -q && git commit -m Cart"), "");
  includes(await turn("git commit -qm Cart"), LINE);
  assert.equal(await turn("git commit -m Coupons"), "");
});

posixScenario("a commit that a tool hook saw is not followed up again", async (world) => {
  const { turn } = await transcribed(world, (await committing(world)).start);
  assert.equal(await turn("git commit -m Cart", { hasToolHook: true }), "");
});
