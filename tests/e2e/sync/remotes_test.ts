/** A project, or the whole vault, with several remotes. */
import assert from "node:assert/strict";
import { autoSync } from "../../../src/operations/auto_sync.ts";
import { syncAll } from "../../../src/operations/sync_all.ts";
import { withSyncLock } from "../../../src/sync/git/local_repositories.ts";
import { forgetRemote } from "../../../src/sync/git/sync_remotes.ts";
import { emptyRemote, historyOf, recordText, teammate } from "../../support/team.ts";
import { excludes, includes, read, scenario, snapshot, write } from "../../support/world.ts";

const remotesOf = async (world) => (await world.json("status")).remotes.map(({ url }) => url);

for (const scope of [["--project", "."], ["--yes"]]) {
  scenario(`with ${scope[0]}, a second remote needs --add or --replace`, async (world) => {
    await (await teammate(world)).remember("trap", "Cents", "first note");
    const [a, b, c] = [
      await emptyRemote(world, "a.git"),
      await emptyRemote(world, "b.git"),
      await emptyRemote(world, "c.git"),
    ];
    const sync = (remote, ...flags) => ["sync", ...scope, "--remote", remote, ...flags];
    await world.ok(sync(a, "--add"));
    const before = snapshot(b);
    const { code, err } = await world.run(sync(b));
    includes(err, "Nothing was sent", a, "--add", "--replace");
    includes(await world.ok(sync(b, "--dry-run")), "--add");
    includes(await world.ok(sync(b, "--dry-run", "--replace")), `would forget the remote ${a}`);
    assert.deepEqual([code, snapshot(b), await remotesOf(world)], [1, before, [a]]);

    await world.ok(sync(b, "--add"));
    await world.ok(sync(b));
    assert.deepEqual(await remotesOf(world), [a, b]);
    includes(
      await world.ok(sync(c, "--replace")),
      `forgot the remote ${a}`,
      `forgot the remote ${b}`,
    );
    assert.deepEqual(await remotesOf(world), [c]);

    for (const remote of [a, b]) await world.ok(sync(remote, "--add"));
    await world.ok(["sync", "--unshare", "--remote", a]);
    assert.deepEqual(await remotesOf(world), [c, b]);
    includes(
      (await world.run(["sync", "--unshare", "--remote", a])).err,
      "not a remembered remote",
    );
    await world.ok(["sync", "--unshare", ...scope]);
    assert.deepEqual(await remotesOf(world), []);
  });
}

scenario(
  "joining a project without --project does not replace its remote",
  async (world, another) => {
    const [team, other] = [await emptyRemote(world), await emptyRemote(world, "other.git")];
    await (await teammate(world)).share(team, { remember: true });
    await (await teammate(another())).share(other);
    includes((await world.run(["sync", "--remote", other])).err, "--add");
    assert.deepEqual(await remotesOf(world), [team]);
  },
);

scenario(
  "records and purges reach every remote, and sessions only their own",
  async (world, another) => {
    const [team, box] = [await emptyRemote(world), await emptyRemote(world, "box.git")];
    world.configure("syncSessions: true\nautoSync: true\n");
    const [me, container] = [await teammate(world), await teammate(another())];
    await me.converse("one", ["Feed the otter", "Fed"]);
    await world.ok(["sync", "--project", ".", "--remote", team]);
    await world.ok(["sync", "--project", ".", "--remote", box, "--add", "--sessions"]);
    includes(await world.ok("status"), `${team} (without sessions)`, `${box} (with sessions)`);
    includes(
      (await world.run("doctor")).out,
      `${team} (without sessions)`,
      `${box} (with sessions)`,
    );
    includes((await world.run("sync --project . --sessions")).err, "several remotes");

    await container.converse("two", ["Count the minks", "Done"]);
    await container.remember("trap", "Cents", "from the container");
    await container.share(box, { sessions: true });
    await autoSync((await me.open()).context, () => Promise.resolve([]));
    assert.ok(world.said().includes("Count the minks"));
    includes(await historyOf(world, team), "from the container");

    await container.call("forget", { id: "trap-cents", purge: true });
    await container.share(box);
    excludes(await historyOf(world, team), "otter", "minks");
    includes(await world.ok("sync"), `${team}: sent 1 purge;`, "received 1 purge.");
    excludes(await historyOf(world, team), "from the container", "otter", "minks");
    includes(await historyOf(world, box), "otter", "minks");

    // A remote that is forgotten and added again has lost its consent to sessions.
    await world.ok(["sync", "--project", ".", "--unshare", "--remote", box]);
    await world.ok(["sync", "--project", ".", "--remote", box, "--add"]);
    includes(await world.ok("status"), `${box} (without sessions)`);
  },
);

scenario(
  "status reads an earlier release's remotes, and hides their credentials",
  async (world) => {
    const { project } = await teammate(world);
    const remotes = { [project.id]: "https://ada:hunter2@example.com/team/memory.git", "*": "" };
    const path = write(`${world.store}/state/shares.json`, JSON.stringify(remotes));
    const shown = await world.ok("status") + await world.ok("status --json");
    includes(shown, "Syncs with https://example.com/team/memory.git");
    excludes(shown, "hunter2");
    await world.ok("sync --unshare --remote https://example.com/team/memory.git");
    excludes(read(path), "example.com");
    write(path, "[");
    includes(await world.ok("status"), "is damaged");
  },
);

scenario("an accepted version stays its author's", async (world, another) => {
  const remote = await emptyRemote(world);
  const other = another();
  world.configure("author: Ada\n");
  other.configure("author: Sam\n");
  const [ada, sam] = [await teammate(world), await teammate(other)];
  for (const [machine, body] of [[ada, "Ada's text"], [sam, "Sam's text"]]) {
    await machine.world.remember("trap", "Cents", body);
    await machine.share(remote, { remember: true });
  }
  const [{ ids, versions }] = (await other.json("review")).items;
  assert.deepEqual(versions, ["by you", "by teammate Ada"]);
  await other.ok(["review", "--accept", ids[1]]);
  await sam.syncAll();
  includes(await world.ok("sync"), "received 1 trap, 1 conflict copy.");
  includes(await world.ok("get trap-cents"), "Ada's text");
  excludes(await world.ok("list"), "teammate");
  includes(await other.ok("list"), "by teammate Ada");
});

scenario("unsharing a project does not turn its remote into the whole vault's", async (world) => {
  const [{ project }, remote] = [await teammate(world), await emptyRemote(world)];
  write(`${world.store}/state/shares.json`, JSON.stringify({ "*": remote, [project.id]: remote }));
  await world.ok("sync --project . --unshare");
  assert.deepEqual(await remotesOf(world), []);
});

scenario("a sync that was waiting sends nothing to a remote forgotten meanwhile", async (world) => {
  const [me, remote] = [await teammate(world), await emptyRemote(world)];
  await me.share(remote, { remember: true });
  await me.remember("trap", "Cents", "not for that remote");
  const { context } = await me.open();
  let waiting;
  await withSyncLock(context, async () => {
    waiting = syncAll(context, {});
    await forgetRemote(context.env, { remote, projects: [me.project.id] });
  });
  includes((await waiting).failed[0].message, "no longer a remembered remote");
  excludes(await historyOf(world, remote), "not for that remote");
});

scenario(
  "a record that is named like a conflict copy is reported as a record",
  async (world, another) => {
    const [remote, other] = [await emptyRemote(world), another()];
    await (await teammate(world)).remember("trap", "Merge conflict 202612", "Rebase first");
    await teammate(other);
    const sync = ["sync", "--project", ".", "--remote", remote];
    includes(await world.ok(sync), "sent 1 trap;");
    includes(await other.ok(sync), "received 1 trap.");
  },
);

scenario("a redaction reaches the history of every remote", async (world, another) => {
  const [team, box] = [await emptyRemote(world), await emptyRemote(world, "box.git")];
  const [me, container] = [await teammate(world), await teammate(another())];
  me.type("fact/login", recordText("Login", "Use DB_PASSWORD=Tr0ub4dor9x"));
  for (const remote of [team, box]) await me.share(remote, { remember: true });
  includes(await historyOf(world, team), "Tr0ub4dor9x");
  await container.share(box);
  await container.world.ok("gc --redact");
  await container.share(box);
  await world.ok("sync");
  for (const remote of [team, box]) excludes(await historyOf(world, remote), "Tr0ub4dor9x");
});

/** Shares two projects, each with its own remote. Only the shop's remote gets sessions. */
async function shopAndFork(world, { forkHasSession }) {
  const [team, box] = [await emptyRemote(world), await emptyRemote(world, "box.git")];
  const [shop, fork] = [await teammate(world), await teammate(world, "fork")];
  await shop.converse("one", ["Feed the otter", "Fed"]);
  await fork.remember("trap", "Cents", "from the fork");
  if (forkHasSession) await fork.converse("two", ["Count the minks", "Done"]);
  await world.ok(["sync", "--project", shop.project.id, "--remote", team, "--sessions"]);
  await world.ok(["sync", "--project", fork.project.id, "--remote", box]);
  return { team, box, ids: [fork.project.id, shop.project.id] };
}

for (const isReversed of [false, true]) {
  const direction = isReversed ? "from" : "into";
  scenario(
    `a link ${direction} a project that sends sessions sends none of the other's`,
    async (world) => {
      const { team, box, ids } = await shopAndFork(world, { forkHasSession: true });
      if (isReversed) ids.reverse();
      const { code, out, err } = await world.run(["project", "link", ...ids]);
      assert.equal(code, 0);
      includes(
        err,
        "Sessions no longer go to 1 destination",
        `sync --sessions --project ${ids[1]}`,
      );
      includes(
        out,
        `The merged project syncs with ${team} (without sessions).`,
        `The merged project syncs with ${box} (without sessions).`,
      );
      await world.ok("sync");
      includes(await historyOf(world, team), "from the fork");
      excludes(await historyOf(world, team), "Count the minks");

      await world.ok(["sync", "--sessions", "--project", ids[1], "--remote", team]);
      includes(await historyOf(world, team), "Count the minks");
      excludes(await historyOf(world, box), "Count the minks", "Feed the otter");
    },
  );
}

scenario("a link to a project without sessions keeps sending sessions", async (world) => {
  const { team, box, ids } = await shopAndFork(world, { forkHasSession: false });
  includes(
    await world.ok(["project", "link", ...ids]),
    `The merged project syncs with ${team} (with sessions).`,
    `The merged project syncs with ${box} (without sessions).`,
  );
});
