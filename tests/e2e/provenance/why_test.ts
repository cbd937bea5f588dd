import assert from "node:assert/strict";
import { httpClient, startServer, stdioClient } from "../../support/mcp.ts";
import { codexThread, exited } from "../../support/rollouts.ts";
import { SHOP } from "../../support/team.ts";
import { claudeSession, line } from "../../support/transcripts.ts";
import { excludes, includes, posixScenario, scenario, write } from "../../support/world.ts";

const SUBJECT = "Round totals half up in the cart";

async function commitCart(world) {
  write(`${world.cwd}/cart.ts`, "roundHalfUp(total)\n");
  await world.git(world.cwd, "add", ".");
  await world.git(world.cwd, "commit", "-qm", SUBJECT);
}

scenario(
  "why names a Codex session, as a command and as a tool, and changes no file",
  async (world) => {
    await world.repo();
    const thread = codexThread(world).user("The cart total is a cent too low, fix the rounding")
      .run("sed -i s/floor/roundHalfUp/ cart.ts", exited(0)).agent(
        "Totals were floored before tax.",
      );
    await commitCart(world);
    thread.run(`git commit -am '${SUBJECT}'`, exited(0));
    await world.hook("stop", "codex", thread.payload);

    const { sessions } = await world.json("why HEAD");
    assert.deepEqual(sessions.map(({ id, confidence }) => [id, confidence]), [[
      thread.name,
      "sure",
    ]]);
    const { call } = await stdioClient(world);
    includes(
      (await call("why", { target: "cart.ts:1" })).text,
      "a cent too low",
      "floored before tax",
    );
    assert.equal((await world.run("why nothing.ts")).code, 1);
    assert.equal(await world.git(world.cwd, "status", "--porcelain", "--ignored"), "");
  },
);

scenario(
  "a subagent's commit is told from the session that has the user's words",
  async (world) => {
    await world.repo();
    const parent = claudeSession(world).user("The cart total is a cent too low, fix the rounding");
    const record = (role, content) =>
      line(world.cwd, role, content, {
        isSidechain: true,
        agentId: "a1",
        sessionId: parent.payload.session_id,
      });
    const path = parent.path.replace(".jsonl", "/subagents/agent-a1.jsonl");
    const opening = record("user", "Change the rounding in cart.ts and commit");
    await commitCart(world);
    write(
      path,
      [
        opening,
        record("assistant", [{
          type: "text",
          text: "The cart floored its totals, and now rounds half up.",
        }]),
        record("assistant", [{
          type: "tool_use",
          id: "c",
          name: "Bash",
          input: { command: `git commit -am "${SUBJECT}"` },
        }]),
        record("user", [{ type: "tool_result", tool_use_id: "c", content: "" }]),
      ].join(""),
    );
    await world.ok("import");
    const [{ id, subagent, asked, concluded }] = (await world.json("why HEAD")).sessions;
    assert.equal(id, parent.name);
    includes(
      `${subagent} ${asked.text} ${concluded.text}`,
      "a1",
      "a cent too low",
      "floored its totals",
    );
  },
);

posixScenario(
  "in remote mode the client runs git, and the server has the sessions",
  async (host, another) => {
    const { token } = await host.json("token add reviewer");
    const server = await startServer(host);
    const world = another();
    world.env.CARRYOVER_TOKEN = token;
    await world.repo("shop", SHOP);
    world.configure(`mode: remote\nurl: ${server.url}\n`);
    const session = claudeSession(world).user("The cart total is a cent too low, fix the rounding")
      .tool("Edit", { file_path: `${world.cwd}/cart.ts` });
    await commitCart(world);
    await session.tool("Bash", { command: `git commit -am "${SUBJECT}"` }).fire("stop");
    await world.remember("trap", "Totals are in cents", "Never use floats", "--path", "cart.ts");
    includes(
      await world.ok("why cart.ts:1"),
      session.name,
      "sure",
      "a cent too low",
      "Totals are in cents",
    );
    excludes(await world.ok("why HEAD"), "teammate");
    assert.deepEqual(world.files(/./), []);

    const { call } = await httpClient(server.url, { token: host.env.CARRYOVER_TOKEN });
    const { project } = await world.json("search cents");
    includes((await call("why", { target: "cart.ts", project })).text, session.name);
    includes((await call("why", { target: "HEAD", project })).text, "no git repository here");
  },
);
