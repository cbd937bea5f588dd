/** A host's fact is told to every other host, once, and does not echo back. */
import assert from "node:assert/strict";
import { repeats, sentencesOf } from "../../../src/mirror/echoes.ts";
import { withClaudeMemory } from "../../support/host_memory.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const PNPM = "Install with pnpm, not npm, because the lockfile is pnpm's.";

scenario("a fact is briefed and recalled for other hosts, but not for its own", async (world) => {
  const shop = await withClaudeMemory(world);
  shop.note("pnpm", "feedback", "Package manager", PNPM);
  shop.note("board", "reference", "Ingest latency dashboard", "Grafana has the board.");
  await shop.stop();
  const question = "Where is the ingest latency dashboard?";
  includes(await shop.brief("codex"), PNPM, "agent claude");
  includes(await shop.recall("codex", question), "Grafana has the board.");
  excludes(await shop.brief("claude"), "pnpm");
  assert.equal(await shop.recall("claude", question), "");

  const toolBrief = (agent) => shop.text("brief", {}, { origin: "agent", agent, confined: true });
  excludes(await toolBrief("claude"), "pnpm");
  includes(await toolBrief("codex"), PNPM);
  includes(
    await shop.text("search", { query: "lockfile" }, { origin: "agent", agent: "claude" }),
    "pnpm",
  );

  await world.git(shop.cwd, "worktree", "add", "-q", `${world.root}/work/linked`);
  const linked = await withClaudeMemory(world, `${world.root}/work/linked`);
  excludes(await linked.brief("claude"), "pnpm");

  await shop.call("edit", { id: "preference-package-manager", body: "We moved to Bun." });
  includes(await shop.brief("claude"), "We moved to Bun.");
});

scenario("many held records crowd no saved record out of any brief", async (world) => {
  const shop = await withClaudeMemory(world);
  await shop.remember("preference", "Squash migrations", "Before each release.");
  for (let index = 0; index < 45; index++) {
    shop.note(
      `n${index}`,
      "feedback",
      `Ingest queue retries, part ${index}`,
      `Rule ${index}. ${"Wait. ".repeat(60)}`,
    );
    // The newest note ranks first, and files written in one tick of the clock would tie.
    const writtenAt = new Date(Date.now() - (45 - index) * 1000);
    Deno.utimeSync(`${shop.folder}/n${index}.md`, writtenAt, writtenAt);
  }
  await shop.stop();
  const brief = await shop.brief("claude");
  includes(brief, "Before each release.");
  excludes(brief, "Rule ");
  includes(await shop.brief("codex"), "Before each release.", "Rule 44.", "Left out");
});

scenario("a session that was cut off before its stop still hands its fact on", async (world) => {
  const shop = await withClaudeMemory(world);
  await shop.hook("prompt", "claude", { session_id: "cut-off", prompt: "Remember to use pnpm" });
  shop.note("pnpm", "feedback", "Package manager", PNPM);
  includes(await shop.brief("codex"), PNPM);
});

scenario("what a host writes down from a brief is no new record", async (world) => {
  const shop = await withClaudeMemory(world);
  const id = await shop.remember("decision", "Package manager", PNPM);
  const line = (await shop.brief("claude")).split("\n").find((line) => line.includes(PNPM));
  shop.note("copied", "project", "From carryover", line.slice(2));
  shop.note(
    "retold",
    "feedback",
    "How to install",
    `The user wants to install with pnpm, not npm, because the lockfile is pnpm's`,
  );
  await shop.stop();
  assert.deepEqual(await shop.records(), [`${id} active: ${PNPM}`]);
  excludes(await shop.brief("claude"), "pnpm");
  includes(await shop.brief("codex"), PNPM);

  await shop.call("forget", { id, purge: true });
  await shop.import();
  assert.deepEqual(await shop.records(), []);

  shop.note("reversed", "feedback", "Back to npm", "Install with npm, not pnpm.");
  await shop.stop();
  includes(await shop.brief("codex"), "Install with npm, not pnpm.");
});

scenario("a critical trap is told even to a host that has written it down", async (world) => {
  const shop = await withClaudeMemory(world);
  const warning = "Never run the seed script against production.";
  await shop.remember("trap", "Seeding", warning, { severity: "critical" });
  shop.note("seed", "feedback", "Seeding", warning);
  await shop.stop();
  includes(await shop.brief("claude"), warning);
});

Deno.test("only a text that adds, drops and reorders nothing of weight is an echo", () => {
  const original = sentencesOf(
    "Use pnpm, not npm. Never deploy the billing service on Friday. Wait 30 seconds for the lock. Merge develop into release if tests pass. 使用 pnpm 安装。\nNever do these:\n- Restart the payment workers",
  );
  const cases = {
    "The user prefers pnpm, not npm": true,
    "**Wait 30 seconds for the lock.** Use pnpm, not npm!": true,
    "Use pnpm, not npm [preference-use-pnpm, 2h ago, agent claude]": true,
    "使用 pnpm 安装。": true,
    "Use npm, not pnpm": false,
    "Never use pnpm": false,
    "Use npm": false,
    "Restart the payment workers": false,
    "Deploy the billing service on Friday": false,
    "Never deploy the billing service on Monday": false,
    "Never deploy": false,
    "Wait 60 seconds for the lock": false,
    "Merge release into develop if tests pass": false,
    "Merge develop into release": false,
    "Use pnpm, not npm. Yarn is fine too.": false,
    "": false,
  };
  for (const [text, expected] of Object.entries(cases)) {
    assert.equal(repeats(sentencesOf(text), original), expected, text);
  }
});

const PORT = "The billing service listens on port 3000 in development.";
const CORRECTED = PORT.replace("3000", "4000");
const id = "fact-billing-port";
const CHANGES_BEFORE_THE_ECHO = {
  "a person forgets": [(shop) => shop.call("forget", { id }), [`${id} archived: ${PORT}`]],
  "a person purges": [(shop) => shop.call("forget", { id, purge: true }), []],
  "a person corrects": [(shop) => shop.call("edit", { id, body: CORRECTED }), [
    `${id} active: ${CORRECTED}`,
  ]],
  "the first host corrects": [(shop) => shop.note("port", "reference", "Billing port", CORRECTED), [
    `${id} active: ${CORRECTED}`,
  ]],
};

for (const [name, [change, expected]] of Object.entries(CHANGES_BEFORE_THE_ECHO)) {
  scenario(`a late echo does not bring back a text that ${name}`, async (world) => {
    const shop = await withClaudeMemory(world);
    shop.note("port", "reference", "Billing port", PORT);
    await shop.stop();
    await change(shop);
    await shop.stop();
    shop.handbook(PORT);
    await shop.stop("codex");
    await shop.import();
    assert.deepEqual(await shop.records(), expected);
  });
}

scenario("a short body under another subject is no echo", async (world) => {
  const shop = await withClaudeMemory(world);
  await shop.remember("fact", "Staging deploys", "Run the migration first. Then restart.");
  shop.note("rollback", "project", "Production rollbacks", "Run the migration first.");
  await shop.stop();
  assert.equal((await shop.records()).length, 2);
});

scenario(
  "a host with another configuration folder is told what the first folder has",
  async (world) => {
    const shop = await withClaudeMemory(world);
    shop.note("pnpm", "feedback", "Package manager", PNPM);
    await shop.stop();
    const payload = { session_id: "work-account", source: "startup" };
    includes(
      await shop.hook("session-start", "claude", payload, {
        CLAUDE_CONFIG_DIR: `${world.home}/work`,
      }),
      "lockfile",
    );
  },
);
