/** `import` puts right what an earlier release stored wrongly. `tests/fixtures/README.md` has the home. */
import assert from "node:assert/strict";
import { basename } from "pathe";
import { conversationSteps } from "../../../src/operations/conversation.ts";
import { readEntries } from "../../../src/vault/sessions/session.ts";
import { startServer } from "../../support/mcp.ts";
import { recordedScenario } from "../../support/recorded.ts";
import { emptyRemote, everythingOn, historyOf } from "../../support/team.ts";
import { excludes, includes, read, snapshot } from "../../support/world.ts";

const MISREAD = { archive: "misread-home.tar.gz", root: "/tmp/carryover-recorded-misread" };

const RIGHT = {
  "claude-agent-a1": ["delegation: Find the callers of total", "agent: There are two."],
  "claude-background": [
    "user: Build the shop",
    "make build → unknown",
    "agent: The build has started.",
  ],
  "codex-delegated": [
    "delegation: Build the invoice export",
    "agent: Built.",
    "user: Use semicolons",
    "agent: Changed.",
  ],
  // Its transcript is gone, so nothing shows that the command had not ended.
  "codex-gone": ["user: Tidy the footer", "make footer → ok", "agent: Started."],
  "codex-main": [
    "user: Fix the rounding in refunds",
    "npm run lint → ok",
    "git commit -m 'Round half up' → ok",
    "commit: Round half up",
    "make docs → ok",
    "cart.ts → ok",
    "npm start → unknown",
    "npm test → failed",
    "agent: One test fails.",
  ],
};

function sessionsIn(world) {
  return Object.fromEntries(
    world.files(/\/sessions\//).map((path) => [
      basename(path, ".jsonl"),
      conversationSteps(readEntries(path)).filter(({ text }) => text)
        .map(({ type, text, outcome }) =>
          type === "tool" ? `${text} → ${outcome}` : `${type}: ${text}`
        ),
    ]),
  );
}

async function assertRight(world) {
  assert.deepEqual(sessionsIn(world), RIGHT);
  assert.ok(!world.entries().find(({ session }) => session === "delegated").background);
  const brief = await world.ok("brief") + await world.ok("handoff");
  includes(brief, "Last failed command: npm test → AssertionError", "lint: `npm run lint`");
  excludes(brief, "`npm test`", "`make build`");
  // The search index would have the word in lower case. The bridge has a variable named `unquoted`.
  excludes((await everythingOn(world)).replaceAll("unquoted", ""), "QUOTED", "quoted", "PURGED");
}

function misreadScenario(name, body) {
  recordedScenario(name, MISREAD, (world, machine) => {
    const inShop = (one) => Object.assign(one, { cwd: `${world.root}/work/shop` });
    return body(inShop(world), (home) => inShop(machine(home)));
  });
}

for (const keepsState of [true, false]) {
  misreadScenario(
    `import corrects a vault once, ${keepsState ? "with" : "without"} its cursors`,
    async (world) => {
      if (!keepsState) Deno.removeSync(`${world.store}/state`, { recursive: true });
      const [gone] = world.files(/codex-gone/);
      const before = { vault: snapshot(`${world.store}/vault`), gone: read(gone) };
      const { corrected } = await world.json("import --dry-run");
      assert.deepEqual(snapshot(`${world.store}/vault`), before.vault);
      includes(await world.ok("import"), `Corrected ${corrected} mistakes`);
      await assertRight(world);
      assert.equal(read(gone), before.gone);
      const after = snapshot(`${world.store}/vault`);
      await world.ok("import");
      Deno.removeSync(`${world.store}/state`, { recursive: true });
      await world.ok("import");
      assert.deepEqual(snapshot(`${world.store}/vault`), after);
    },
  );
}

misreadScenario(
  "a hook before the import does not keep a session from being corrected",
  async (world) => {
    const transcript_path = `${world.home}/.codex/sessions/rollout-main.jsonl`;
    Deno.utimeSync(transcript_path, new Date(), new Date());
    await world.hook("stop", "codex", { session_id: "main", transcript_path });
    await world.ok("import");
    await assertRight(world);
  },
);

misreadScenario(
  "corrections reach a machine that has no transcripts, and nothing comes back",
  async (world, machine) => {
    const [other, remote] = [machine("other"), await emptyRemote(world)];
    const round = async () => {
      for (const one of [world, other]) {
        await one.ok([
          "sync",
          "--remote",
          remote,
          "--sessions",
          "--project",
          ".",
        ]);
      }
    };
    await round();
    includes(other.stored(), "QUOTED");
    await world.ok("import");
    await round();
    await round();
    for (const one of [world, other]) await assertRight(one);
    excludes(await historyOf(world, remote), "QUOTED");
  },
);

misreadScenario("in remote mode the server's vault is corrected", async (host, machine) => {
  const client = machine("client");
  for (const folder of [".codex", ".claude"]) {
    Deno.renameSync(`${host.home}/${folder}`, `${client.home}/${folder}`);
  }
  client.configure(`mode: remote\nurl: ${(await startServer(host)).url}\n`);
  await client.ok("import");
  await assertRight(host);
});
