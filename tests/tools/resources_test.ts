/** A full disk, a read-only home and a cap on memory, all real. */
import assert from "node:assert/strict";
import { must, onBothBuilds } from "../support/tools.ts";
import { claudeSession, line } from "../support/transcripts.ts";
import { includes, write } from "../support/world.ts";

/** Runs `body` with carryover's home on a small disk of its own, and one turn captured. */
function onSmallDisk(name, body) {
  onBothBuilds(name, async (world) => {
    Deno.mkdirSync(world.store);
    await must(world, "mount", ["-t", "tmpfs", "-o", "size=2m,mode=700", "tmpfs", world.store]);
    try {
      await world.repo();
      await world.remember("trap", "Kept", "The first body");
      const session = claudeSession(world);
      await session.fire("session-start");
      await session.user("before the fault").fire("stop");
      const mend = await body(world);
      const { code, err } = await world.run([
        "remember",
        "--kind",
        "trap",
        "--title",
        "Kept",
        "--body",
        "Refused",
      ]);
      assert.equal(code, 1);
      assert.match(err, /^carryover: .*(?:No space left|Read-only file system).*\n$/);
      const long = `during the fault ${"and on ".repeat(2000)}`.trim();
      assert.equal(await session.user(long).fire("stop"), "");
      includes(await claudeSession(world).context("session-start"), "The first body");
      includes(await world.ok("search first body"), "trap-kept");
      await mend();
      includes(await world.ok("get trap-kept"), "The first body");
      assert.deepEqual(world.said(), ["before the fault", long]);
    } finally {
      await must(world, "umount", [world.store]);
    }
  });
}

onSmallDisk(
  "a full disk refuses writes, still briefs and searches, and loses nothing",
  async (world) => {
    await world.exec("dd", ["if=/dev/zero", `of=${world.store}/filler`, "bs=4k"]);
    return () => Deno.removeSync(`${world.store}/filler`);
  },
);

onSmallDisk(
  "a read-only home refuses writes, still briefs and searches, and loses nothing",
  async (world) => {
    await must(world, "mount", ["-o", "remount,ro", world.store]);
    return () => must(world, "mount", ["-o", "remount,rw", world.store]);
  },
);

onBothBuilds(
  "input past a limit is refused clearly, in far less memory than it would take",
  async (world) => {
    const cwd = await world.repo();
    // V8 reserves 512 MB for code, which counts against the cap without being used.
    const capped = (feed, ...args) =>
      world.exec("sh", [
        "-c",
        `${feed} | prlimit --data=${800 << 20} "$@"`,
        "sh",
        world.executable,
        ...args,
      ]);
    const endless = (opening) => `{ printf '${opening}'; tr '\\0' a </dev/zero; }`;
    const refusals = [
      [
        endless(""),
        ["remember", "--kind", "fact", "--title", "x", "--body", "-"],
        "over the limit of 262144 bytes",
      ],
      ["true", ["search", "a".repeat(5000)], "query is over the limit of 4096"],
      [`{ head -c 1000000000 /dev/zero; echo; }`, ["mcp"], "over the limit of 16777216 bytes"],
    ];
    for (const [feed, args, message] of refusals) {
      const { out, err } = await capped(feed, ...args);
      includes(out + err, message);
    }
    for (
      const [feed, message] of [[endless('{"prompt":"'), /over the limit|in time/], [
        "tr '\\0' '[' </dev/zero",
        /nested deeper than 100/,
      ]]
    ) {
      assert.equal((await capped(feed, "hook", "prompt", "--host", "claude")).code, 0);
      assert.match(world.journal().at(-1).error, message);
    }
    const transcript = write(`${world.root}/huge.jsonl`, line(cwd, "user", "before"));
    Deno.truncateSync(transcript, 1_000_000_000);
    write(transcript, `\n${line(cwd, "user", "after")}`, { append: true });
    assert.equal((await capped("true", "import", transcript)).code, 0);
    assert.deepEqual(world.said(), ["before", "after"]);
  },
);
