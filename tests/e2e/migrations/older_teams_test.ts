/** Projects, remotes, bundles and servers as earlier releases left them. */
import assert from "node:assert/strict";
import { RECORDED_PASSPHRASE, RECORDED_ROOT } from "../../../scripts/record_home.ts";
import { startServer } from "../../support/mcp.ts";
import { in010, recordedScenario } from "../../support/recorded.ts";
import { bodiesIn, everythingOn, historyOf } from "../../support/team.ts";
import { excludes, includes } from "../../support/world.ts";

recordedScenario(
  "what 0.1.0 split by address is one project, and whole",
  in010("split-by-address"),
  async (world) => {
    const folders = [0, 1, 2].map((number) => `${world.root}/work/clone${number}`);
    for (const cwd of folders.slice(0, 2)) {
      includes(await world.ok("brief", { cwd }), "saved in 0", "saved in 1");
    }
    const overHttps = await world.repo("till", "https://dev.azure.com/org/team/_git/till");
    for (const cwd of [overHttps, folders[2]]) {
      includes(
        await world.ok("brief", { cwd }),
        "saved in 2",
      );
    }
    assert.equal((await world.json("project list")).projects.length, 2);
  },
);

recordedScenario(
  "a starter's clones keep what 0.1.0 gave them to share",
  in010("starter-clones"),
  async (world) => {
    const [one, two] = ["one", "two"].map((name) => `${world.root}/${name}`);
    await world.git(two, "remote", "add", "origin", "git@example.com:a/two.git");
    const brief = await world.ok("brief", { cwd: two });
    includes(brief, "project link");
    excludes(brief, "saved in one");
    includes(await world.ok("brief", { cwd: one }), "saved in one", "saved in two");
  },
);

for (const route of ["remote", "bundle", "hybrid"]) {
  // The first machine has synced an edit and a purge. The other has neither, and an edit of its own.
  recordedScenario(
    `two machines of 0.1.0 go on by ${route}`,
    in010(`two-machines-${route}`),
    async (first, machine) => {
      const both = [first, machine("other")];
      const server = route === "hybrid" && await startServer(machine("server"));
      for (const world of both) {
        world.cwd = `${world.root}/work/shop`;
        if (server) world.configure(`mode: hybrid\nurl: ${server.url}\n`);
      }
      const sync = route === "bundle" ? `sync --bundle ${first.root}/stick.bundle` : "sync";
      for (const world of [...both, first]) await world.ok(sync);
      await first.remember("preference", "Squash", "Squash after");
      for (const world of both) await world.ok(sync);
      for (const world of both) {
        assert.deepEqual(bodiesIn(world), ["Sent after", "Squash after", "Unsent after"]);
        excludes(await everythingOn(world), "Purged before");
      }
      const place = `${first.root}/${route === "remote" ? "memory.git" : "stick.bundle"}`;
      if (!server) excludes(await historyOf(first, place), "Purged before");
    },
  );
}

for (const place of ["--remote shop-memory.git", "--bundle shop.bundle"]) {
  const team = { archive: "team-0.2.0.tar.gz", root: RECORDED_ROOT };
  recordedScenario(
    `0.2.0's ${place} opens whole, and what was shared stays shared`,
    team,
    async (world, machine) => {
      const mate = machine("teammate");
      const sync = `sync ${place.replace(" ", ` ${world.root}/`)}`;
      for (const one of [mate, world]) {
        one.cwd = `${world.root}/shop`;
        one.env.CARRYOVER_PASSPHRASE = RECORDED_PASSPHRASE;
      }
      await mate.ok(sync);
      assert.deepEqual(bodiesIn(mate), [
        "After the move.",
        "Never floats.",
        "Squash before merging.",
      ]);
      await world.remember("preference", "Squash", "Squash and rebase.");
      await world.ok("forget decision-moved --purge");
      includes(await world.ok(sync), "kept here: 1 personal record");
      await mate.ok(sync);
      assert.deepEqual(bodiesIn(mate), ["Never floats.", "Squash and rebase."]);
      includes(
        await mate.ok("edit preference-squash --body Mine --kind preference"),
        "It is shared",
      );
      for (const one of [mate, world]) await one.ok(sync);
      assert.deepEqual(bodiesIn(world), ["Mine", "Never floats.", "Never synced."]);
      const remote = place.includes("remote")
        ? await historyOf(world, `${world.root}/shop-memory.git`)
        : "";
      excludes(
        remote + await everythingOn(mate) + await everythingOn(world),
        "To be purged",
        "the move",
      );
    },
  );
}
