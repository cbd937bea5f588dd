import assert from "node:assert/strict";
import { claudeSession } from "../../support/transcripts.ts";
import {
  excludes,
  includes,
  posixScenario,
  read,
  scenario,
  snapshot,
  write,
} from "../../support/world.ts";

/** Two machines with one project, and an empty git remote. */
async function pair(first, second) {
  const remote = `${first.root}/remote.git`;
  await first.git(first.root, "init", "-q", "--bare", "-b", "main", remote);
  for (const machine of [first, second]) {
    await machine.repo("shop", "git@example.com:team/shop.git");
  }
  return {
    remote,
    sync: (machine, ...flags) => machine.json(["sync", "--remote", remote, "--yes", ...flags]),
  };
}

const vaultOf = (world) =>
  Object.entries(snapshot(`${world.store}/vault`, ["history"]))
    .filter(([path]) => !path.endsWith("/")).sort();

scenario(
  "changes on both sides merge, a conflict keeps both versions, and only a purge deletes",
  async (first, another) => {
    const second = another();
    const { sync } = await pair(first, second);
    for (const title of ["Both", "Purged", "Deleted"]) await first.remember("trap", title, "base");
    await first.remember("trap", "Fatal", "x", "--severity", "critical");
    await first.remember("preference", "Wide", "x", "--global");
    await sync(first);
    assert.deepEqual((await sync(second)).notable.map(({ id }) => id).sort(), [
      "global-preference-wide",
      "trap-fatal",
    ]);
    for (const [machine, name] of [[first, "first"], [second, "second"]]) {
      await machine.remember("trap", "Both", `edited on the ${name}`);
      await machine.remember("fact", `Only ${name}`, "x");
      await machine.ok(`log ${name}`);
    }
    await first.ok("forget trap-purged --purge");
    Deno.removeSync(first.files(/deleted\.md$/)[0]);
    includes(await first.ok("sync"), "came back: trap-deleted", "carryover forget trap-deleted");
    includes(await second.ok("sync"), "both versions are kept");
    await first.ok("sync");
    assert.deepEqual(vaultOf(first), vaultOf(second));
    const brief = await first.ok("brief");
    includes(brief, "edited on the first", "edited on the second", "2 facts", "Deleted");
    excludes(brief + JSON.stringify(vaultOf(first)), "Purged", "<<<<");
    for (const machine of [second, first]) {
      const { incoming, outgoing } = await sync(machine);
      assert.deepEqual([incoming, outgoing], [[], []]);
    }
  },
);

scenario(
  "a dry run shows exactly what would leave, and sessions leave only with syncSessions",
  async (first, another) => {
    const second = another();
    const { sync, remote } = await pair(first, second);
    await first.remember("fact", "Public", "x");
    await claudeSession(first).user("private talk").fire("stop");
    const before = snapshot(first.home);
    const { outgoing } = await sync(first, "--dry-run");
    assert.deepEqual(snapshot(first.home), before);
    assert.deepEqual((await sync(first)).outgoing, outgoing);
    assert.deepEqual(
      (await first.git(remote, "ls-tree", "-r", "--name-only", "main")).split("\n"),
      outgoing.map(({ path }) => path),
    );
    excludes(await first.git(remote, "log", "-p", "main"), "private talk");

    first.configure("syncSessions: true\n");
    await sync(first);
    await second.remember("fact", "Other", "x");
    await sync(second);
    assert.deepEqual(second.said(), []);
    second.configure("syncSessions: true\n");
    await sync(second);
    await sync(first);
    for (const machine of [first, second]) {
      includes(
        await machine.ok("handoff") + await machine.ok("search talk"),
        "User: private talk",
        "**talk**",
      );
    }
  },
);

posixScenario(
  "the user's global hooks and signing settings play no part",
  async (first, another) => {
    const { sync } = await pair(first, another());
    for (const name of ["pre-commit", "pre-push"]) {
      write(`${first.home}/hooks/${name}`, `#!/bin/sh\ntouch ${first.root}/ran; exit 1\n`, {
        mode: 0o755,
      });
    }
    write(`${first.home}/ignore`, "*.md\n");
    write(
      `${first.home}/.gitconfig`,
      `[core]\nhooksPath = ${first.home}/hooks\nautocrlf = true\nexcludesFile = ${first.home}/ignore\n[commit]\ngpgSign = true\n[push]\ngpgSign = true\n[gpg]\nprogram = false\n`,
    );
    await first.remember("fact", "Sent", "x");
    assert.equal((await sync(first)).outgoing.length, 4);
    assert.throws(() => read(`${first.root}/ran`));
  },
);

scenario(
  "one bundle carries memory both ways, to a clone that was made from a bundle",
  async (near, another) => {
    const far = another();
    const repo = await near.repo("shop", "git@example.com:team/shop.git");
    await near.git(repo, "bundle", "create", `${near.root}/code.bundle`, "HEAD", "main");
    await far.git(
      far.root,
      "clone",
      "-q",
      `${near.root}/code.bundle`,
      far.cwd = `${far.root}/renamed`,
    );
    await near.remember("trap", "Near", "from the near side");
    await far.remember("trap", "Far", "from the far side");
    for (const machine of [near, far, near]) {
      await machine.ok([
        "sync",
        "--yes",
        "--bundle",
        `${near.root}/stick.bundle`,
      ]);
    }
    for (const machine of [near, far]) {
      includes(
        await machine.ok("brief"),
        "from the near side",
        "from the far side",
      );
    }
    const other = write(`${near.root}/photo.jpg`, "not a bundle");
    for (const path of [other, `${near.root}/code.bundle`]) {
      const before = Deno.readFileSync(path);
      const { code } = await near.run(["sync", "--bundle", path]);
      assert.deepEqual([code, Deno.readFileSync(path)], [1, before]);
    }
  },
);

scenario(
  "incoming links, escaping paths and a newer format are refused by name",
  async (world, another) => {
    const { remote } = await pair(world, another());
    await world.remember("fact", "Mine", "x");
    const before = vaultOf(world);
    const plumb = async (input, ...args) =>
      (await world.exec("git", args, { cwd: remote, input })).out.trim();
    const blob = (text) => plumb(text, "hash-object", "-w", "--stdin");
    const format = `100644 blob ${await blob("1\n")}\tformat\n`;
    const folder = await plumb(`100644 blob ${await blob("x")}\tescaped.md\n`, "mktree");
    const trees = [
      [`${format}120000 blob ${await blob("/etc")}\tglobal\n`, '"global" is a link'],
      [`${format}040000 tree ${folder}\t..\n`, '"../escaped.md" would escape'],
      [`100644 blob ${await blob("2\n")}\tformat\n`, "format 2, newer"],
    ];
    for (const [entries, why] of trees) {
      await world.git(
        remote,
        "update-ref",
        "refs/heads/main",
        await world.git(remote, "commit-tree", "-m", "x", await plumb(entries, "mktree")),
      );
      const { code, err } = await world.run(["sync", "--remote", remote]);
      assert.equal(code, 1);
      includes(err, why);
      assert.deepEqual(vaultOf(world), before);
    }
  },
);
