import assert from "node:assert/strict";
import { dirname } from "pathe";
import { TEMPORARY_SUFFIX } from "../../../src/system/files.ts";
import { claudeSession } from "../../support/transcripts.ts";
import {
  includes,
  occurrences,
  pause,
  posixScenario,
  read,
  ROOT,
  scenario,
  slowPosixScenario,
  snapshot,
  write,
} from "../../support/world.ts";

scenario(
  "32 hooks and writers at once on a new vault: every write is there exactly once",
  async (world) => {
    await world.repo();
    const shared = claudeSession(world).user("mark-shared.");
    const marks = ["mark-shared."];
    const sessions = [shared];
    const writers = [
      (mark, n) => world.remember("fact", `Same${"!".repeat(n)}`, mark),
      (mark) => world.ok(`log ${mark}`),
      (mark) => sessions[sessions.push(claudeSession(world).user(mark)) - 1].fire("stop"),
    ];
    const running = [];
    for (let n = 0; n < 32; n++) {
      if (n % 8 === 3) running.push(shared.fire("stop"));
      else if (n % 8 === 7) running.push(claudeSession(world).fire("session-start"));
      else running.push(writers[n % 4](marks[marks.push(`mark-${n}.`) - 1], n));
      // Lets this process have its input before the next one starts.
      await pause(0);
    }
    await Promise.all(running);
    // A hook that ran out of time has acknowledged nothing, and its session's next hook makes up for it.
    const acknowledged = world.journal().filter(({ error }) => !error).map(({ session }) =>
      session
    );
    for (const session of sessions) {
      if (!acknowledged.includes(session.payload.session_id)) await session.fire("session-end");
    }
    await world.ok("status");
    // History keeps a copy of each record.
    const stored = world.files(/./, "vault/projects").map(read).join("");
    assert.deepEqual(
      marks.filter((mark) => occurrences(stored, mark) !== 1),
      [],
    );
    assert.equal((await world.json("project list")).projects.length, 1);
  },
  { alone: true },
);

posixScenario("no hook waits for the locks that a long import holds", async (world) => {
  await world.repo();
  await world.remember("trap", "Walrus tusks", "walrus tusks are sharp");
  const { id } = await world.json("project");
  const locks = [`${id}.sessions-index`, "claude-old.cursor", "claude-old.session", "sync"].map((
    name,
  ) => Deno.openSync(write(`${world.store}/state/locks/${name}`, ""), { write: true }));
  for (const lock of locks) lock.lockSync(true);
  includes(
    await world.context("session-start", {}) +
      await world.context("prompt", { prompt: "walrus tusks" }),
    "<carryover-brief>",
    "<carryover-memory>",
  );
  await claudeSession(world).user("captured meanwhile").fire("stop");
  assert.deepEqual([world.said(), world.journal().filter(({ error }) => error)], [[
    "captured meanwhile",
  ], []]);
});

/** Kills a command 40 times, at seeded moments spread over the time that it takes. */
async function killRepeatedly(world, seed, next, check = () => {}) {
  let span;
  let killed = 0;
  for (let round = -2; round < 40; round++) {
    const { args, input = "" } = await next(round);
    const began = performance.now();
    const child = world.start(world.executable, args.split(" "), {
      stdout: "null",
      stderr: "null",
    });
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    if (
      round >= 0 &&
      await Promise.race([child.status, pause(span * (0.3 + 0.7 * seed / 2 ** 32))]) === undefined
    ) {
      try {
        child.kill("SIGKILL");
      } catch {
        // It ended at that very moment.
      }
    }
    const { success, signal } = await child.status;
    assert.ok(success || signal, `${args} failed after an earlier kill`);
    if (success) span = performance.now() - began;
    killed += Number(!success);
    await check(round, success);
  }
  assert.ok(killed >= 10, `only ${killed} runs were killed`);
}

posixScenario("SIGKILL during capture loses and doubles nothing", async (world) => {
  await world.repo();
  const session = claudeSession(world);
  const said = [];
  await killRepeatedly(world, 1, (round) => {
    for (let n = 0; n < 60; n++) {
      session.user(said[said.push(`turn ${round} ${n} ${"x".repeat(400)}`) - 1]);
    }
    return { args: "hook stop --host claude", input: JSON.stringify(session.payload) };
  });
  await session.fire("stop");
  await world.ok("status");
  assert.deepEqual(world.said(), said);
});

slowPosixScenario(
  "SIGKILL during remember tears no record and loses no acknowledged one",
  async (world) => {
    await world.repo();
    const body = (round) => `${round} ${"word ".repeat(20_000)}end`;
    await killRepeatedly(
      world,
      2,
      (round) => ({ args: "remember --kind fact --title Same --body -", input: body(round) }),
      (round, acknowledged) => {
        const [text, ...others] = world.files(/\.md$/).map(read);
        assert.ok(
          others.length === 0 && text.endsWith("end\n") &&
            (!acknowledged || text.includes(body(round))),
        );
      },
    );
    assert.deepEqual((await world.json("list")).skipped, []);
  },
);

for (const victim of ["install --apply", "uninstall"]) {
  slowPosixScenario(
    `SIGKILL during ${victim} tears no file, and the next uninstall restores all`,
    async (world) => {
      const theirs = write(`${world.home}/.claude/settings.json`, '{ "mine": true }');
      write(`${world.home}/.codex/config.toml`, "# mine");
      const before = snapshot(world.home);
      const hosts = "claude,codex,kiro";
      await killRepeatedly(world, 3, async () => {
        if (victim === "uninstall") await world.install(hosts);
        return { args: `${victim} --host ${hosts} --scope global --yes` };
      }, async () => {
        assert.equal(JSON.parse(read(theirs)).mine, true);
        await world.uninstall(hosts);
        assert.deepEqual(snapshot(world.home, [".carryover"]), before);
      });
    },
  );
}

slowPosixScenario(
  "SIGKILL during sync leaves a usable vault, and the next sync completes",
  async (world, another) => {
    const other = another();
    const remote = `${world.root}/remote.git`;
    await world.git(world.root, "init", "-q", "--bare", remote);
    const folders = [];
    for (const machine of [world, other]) {
      await machine.remember("fact", "Seed", "x", "--global");
      folders.push(dirname(machine.files(/seed\.md$/)[0]));
    }
    await killRepeatedly(world, 4, async (round) => {
      folders.forEach((folder, side) =>
        write(`${folder}/r${side}x${round}.md`, `---\ntitle: R\n---\n${round}\n`)
      );
      await other.ok(`sync --remote ${remote} --yes`);
      return { args: `sync --remote ${remote} --yes` };
    });
    for (const machine of [world, other]) await machine.ok(`sync --remote ${remote} --yes`);
    const [ours, theirs] = folders.map((folder) =>
      Object.entries(snapshot(folder)).filter(([name]) => !name.endsWith(TEMPORARY_SUFFIX)).sort()
    );
    assert.deepEqual([ours.length, ours], [85, theirs]);
  },
);

scenario("a vault of format 1 opens whole, and a newer one is refused untouched", async (world) => {
  const kept = snapshot(`${ROOT}/tests/fixtures/vault-1`);
  for (const name of Object.keys(kept).filter((name) => !name.endsWith("/"))) {
    write(
      `${world.store}/vault/${name}`,
      Deno.readFileSync(`${ROOT}/tests/fixtures/vault-1/${name}`),
    );
  }
  await world.repo("shop", "git@example.com:team/shop.git");
  const { records, skipped } = await world.json("list --all");
  assert.deepEqual([records.map(({ id, status }) => `${id} ${status}`).sort(), skipped], [[
    "decision-use-mysql superseded",
    "decision-use-sqlite active",
    "fact-数据库-在法兰克福 active",
    "global-preference-use-tabs active",
    "plan-checkout active",
    "scratch-a-thought archived",
    "spec-refunds active",
    "trap-totals-are-in-cents active",
  ], []]);
  const { created: _created, updated: _updated, ...trap } = await world.json(
    "get trap-totals-are-in-cents",
  );
  assert.deepEqual(trap, {
    id: "trap-totals-are-in-cents",
    kind: "trap",
    title: "Totals are in cents",
    status: "active",
    severity: "critical",
    paths: ["src/**/*.ts"],
    tags: ["money"],
    origin: "agent",
    agent: "claude",
    body: "Never round prices as floats.",
  });
  includes(
    await world.ok("handoff"),
    "Add a discount code field",
    "pnpm test cart",
    "src/cart.ts",
    "Next steps: install pnpm",
    "cart tests do not run yet",
  );
  includes(await world.ok("search discount"), "claude-first:1");
  assert.equal((await world.json(["import", write(`${world.cwd}/purged.md`, "gone")])).records, 0);
  // This checkout's root commit is all that the vault has learnt.
  const changed = Object.entries(snapshot(`${world.store}/vault`)).filter(([name, text]) =>
    kept[name] !== text
  );
  assert.deepEqual(changed.map(([name]) => name.split("/").at(-1)), ["project.json"]);

  write(`${world.store}/vault/format`, "2\n");
  const before = snapshot(`${world.store}/vault`);
  for (
    const args of [
      "brief",
      "remember --kind fact --title a --body b --global",
      "gc",
      "project list",
      "sync --bundle x",
    ]
  ) {
    const { code, err } = await world.run(args);
    assert.equal(code, 1, args);
    includes(err, "upgrade carryover");
  }
  assert.equal(await claudeSession(world).user("x").fire("stop"), "");
  assert.deepEqual(snapshot(`${world.store}/vault`), before);
});
