/** `recap` through the executable: time zones, all projects, MCP and remote mode. */
import assert from "node:assert/strict";
import { httpClient, startServer, stdioClient } from "../../support/mcp.ts";
import { SHOP } from "../../support/team.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, includes, posixScenario, scenario } from "../../support/world.ts";

/** Captures a session that commits on the new branch `csv`. */
async function openWork(world, cwd) {
  await world.git(cwd, "switch", "-qc", "csv");
  const session = claudeSession(world, "export", cwd, { gitBranch: "csv" })
    .user("Add a CSV export of the orders");
  await world.git(cwd, "commit", "--allow-empty", "-qm", "Export orders");
  await session.tool("Bash", { command: "git commit -m 'Export orders'" }).fire("stop");
}

posixScenario(
  "days are the reader's, and only a person may ask for all projects",
  async (world) => {
    const [shop, blog] = [await world.repo("shop"), await world.repo("blog")];
    await openWork(world, blog);
    claudeSession(world, "late", shop, { timestamp: "2026-03-02T23:30:00Z" }).user(
      "Add gift cards",
    );
    await world.ok("import");
    for (const [TZ, date] of [["America/New_York", "2026-03-02"], ["Asia/Tokyo", "2026-03-03"]]) {
      const { days } = await world.json(`recap --since ${date} --until ${date}`, { env: { TZ } });
      assert.deepEqual(days.map((day) => [day.date, day.sessions[0].id]), [[date, "claude-late"]]);
    }
    includes(
      await world.ok("recap --all-projects --since 2026-03-01", { cwd: world.home }),
      "Still open: [blog] csv (not merged)",
      "- [shop] Add gift cards",
    );
    const { call } = await stdioClient(world);
    const { text } = await call("recap", { since: "2026-03-01", allProjects: true });
    includes(text, "- Add gift cards");
    excludes(text, "CSV");
    assert.ok((await call("recap", { since: "whenever" })).isError);
  },
);

scenario(
  "in remote mode the client adds git's part, and teammates are named",
  async (host, another) => {
    const server = await startServer(host);
    const [ada, bo] = [another(), another()];
    for (const [client, author] of [[ada, "Ada"], [bo, "Bo"]]) {
      client.configure(`mode: remote\nurl: ${server.url}\nauthor: ${author}\n`);
      await client.repo("shop", SHOP);
    }
    await openWork(ada, ada.cwd);
    const own = await ada.ok("recap");
    assert.match(own, /branch csv, open, claude-export\)\n {2}Commit \w{8}: Export orders/);
    excludes(own, "teammate");
    const theirs = await bo.ok("recap --all-projects");
    includes(theirs, "<carryover-memory>", "by teammate Ada, branch csv, claude-export");
    const { call, client } = await httpClient(server.url, { token: host.env.CARRYOVER_TOKEN });
    const { text } = await call("recap", { project: SHOP });
    await client.close();
    includes(text, "Commit: Export orders");
    excludes(text, "Still open");
  },
);
