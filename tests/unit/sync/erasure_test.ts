/** After a purge or a redaction and the next sync, the text is in nothing that carryover controls. */
import assert from "node:assert/strict";
import { emptyRemote, everythingOn, historyOf, recordText, teammate } from "../../support/team.ts";
import { syncReportText } from "../../../src/sync/report_text.ts";
import { excludes, includes, posixScenario, read, scenario, write } from "../../support/world.ts";

const SECRET = "Zebra4Madeup9x";
const purge = (machine, id, caller) => machine.call("forget", { id, purge: true }, caller);

/** Two machines that sync through a remote and a bundle. */
async function pair(world, another, more = { sessions: true }) {
  const [remote, bundle] = [await emptyRemote(world), `${world.root}/shop.bundle`];
  const [a, b] = [await teammate(world), await teammate(another())];
  const round = async (...machines) => {
    for (const machine of machines) {
      await machine.share(remote, more);
      await machine.share(undefined, { bundle, ...more });
    }
  };
  const assertGone = async (...texts) => {
    for (const place of [remote, bundle]) {
      excludes((await historyOf(world, place)).toLowerCase(), ...texts);
    }
    for (const machine of [a, b]) {
      excludes((await everythingOn(machine.world)).toLowerCase(), ...texts);
    }
  };
  return { remote, a, b, round, assertGone };
}

scenario(
  "a purge leaves no history, and a teammate's sync brings none back",
  async (world, another) => {
    const { remote, a, b, round, assertGone } = await pair(world, another);
    const own = await emptyRemote(world, "own.git");
    await a.remember("trap", "Zebra", "zebra one");
    await a.remember("fact", "Kept", "first");
    await a.sync(own);
    await round(a, b);
    await b.remember("trap", "Zebra", "zebra two");
    await round(b, a);
    includes(await a.text("forget", { id: "trap-zebra", purge: true }), "when you next sync");
    excludes(await everythingOn(a.world), "zebra");
    await b.remember("fact", "Kept", "second");
    await round(a, b, a);
    const fresh = await emptyRemote(world, "fresh.git");
    for (const place of [own, fresh]) {
      await a.sync(place);
      excludes(await historyOf(world, place), "zebra");
    }
    await assertGone("zebra");
    assert.deepEqual([a.bodies(), b.bodies()], [["second"], ["second"]]);

    // A sync that erases nothing only adds to the history.
    const tip = await world.git(remote, "rev-parse", "main");
    await a.remember("fact", "Kept", "third");
    await round(a);
    assert.equal(await world.git(remote, "rev-parse", "main^"), tip);
  },
);

scenario(
  "a remote that refuses the rewrite gets the purge, and is named until it allows it",
  async (world, another) => {
    const { remote, a, b, round, assertGone } = await pair(world, another);
    await a.remember("trap", "Zebra", "zebra");
    await round(a, b);
    await world.git(remote, "config", "receive.denyNonFastForwards", "true");
    await purge(a, "trap-zebra");
    for (const machine of [a, b, a]) {
      includes(
        syncReportText(await machine.share(remote)),
        "refused to rewrite",
        "Allow force pushes",
      );
      excludes(await everythingOn(machine.world), "zebra");
    }
    await world.git(remote, "config", "receive.denyNonFastForwards", "false");
    await round(b);
    await assertGone("zebra");
  },
);

posixScenario(
  "a rewrite loses nothing that a teammate pushes meanwhile",
  async (world, another) => {
    const { remote, a, b, round } = await pair(world, another);
    await a.remember("trap", "Zebra", "zebra");
    await round(a, b);
    const before = await world.git(remote, "rev-parse", "main");
    await b.remember("fact", "Late", "late");
    await b.share(remote);
    const late = await world.git(remote, "rev-parse", "main");
    await world.git(remote, "update-ref", "refs/heads/main", before);
    const land = `env -u GIT_QUARANTINE_PATH git update-ref refs/heads/main ${late}`;
    write(`${remote}/hooks/pre-receive`, `#!/bin/sh\nrm "$0"\n${land}\n`, { mode: 0o755 });
    await purge(a, "trap-zebra");
    await a.share(remote);
    assert.deepEqual(a.bodies(), ["late"]);
    excludes(await historyOf(world, remote), "zebra");
  },
);

for (const purger of ["the mover", "the teammate", "the teammate, before the move arrives"]) {
  scenario(`a purge by ${purger} follows a change of kind`, async (world, another) => {
    const { a, b, round, assertGone } = await pair(world, another);
    await a.remember("trap", "Cents", "zebra one");
    await round(a, b);
    await a.call("edit", { id: "trap-cents", kind: "fact" });
    if (purger.includes("before")) await purge(b, "trap-cents");
    else {
      await a.call("edit", { id: "fact-cents", body: "zebra two" });
      await round(a, b);
      await assert.rejects(purge(b, "trap-cents"), /another kind now: carryover forget fact-cents/);
      await purge(purger === "the mover" ? a : b, "fact-cents");
    }
    await round(a, b, a);
    await assert.rejects(b.call("restore", { id: "trap-cents" }), { code: "NOT_FOUND" });
    const imported = { kind: "trap", title: "Cents", body: "zebra one" };
    assert.equal((await a.call("remember", imported, { origin: "import" })).outcome, "skipped");
    await assertGone("zebra");
  });
}

for (const [purged, kept] of [["trap", "moved"], ["fact", "new"]]) {
  scenario(
    `a purge of the ${purged} spares the other record that has had its name`,
    async (world, another) => {
      const { a, b, round } = await pair(world, another);
      await a.remember("trap", "Cents", "moved");
      await round(a, b);
      await a.call("edit", { id: "trap-cents", kind: "fact" });
      await round(a, b);
      await b.remember("trap", "Cents", "new");
      await round(b, a);
      await purge(b, `${purged}-cents`);
      await round(b, a, b);
      assert.deepEqual([a.bodies(), b.bodies()], [[kept], [kept]]);
    },
  );
}

scenario("a purge takes other services' conflict copies, and no similar name", async (world) => {
  const a = await teammate(world);
  await a.remember("trap", "Merge", "zebra");
  const text = read(`${a.folder}/records/trap/merge.md`);
  const names = [
    " (laptop's conflicted copy 2026-12-01)",
    ".sync-conflict-20261201-101010-ABCDEFG",
    " 2",
    "-LAPTOP",
  ];
  for (const name of names) a.type(`trap/merge${name}`, text.replace("zebra", "zebra, edited"));
  a.type("trap/merge-from-a-template", text.replace("Merge", "Rebase").replace("zebra", "kept 1"));
  await a.remember("trap", "Merge conflict 202612", "kept 2");
  await a.remember("trap", "Merge queue", "kept 3");
  const { items } = await a.call("review");
  assert.equal(items.filter(({ kind }) => kind === "conflict").length, 2);
  await purge(a, "trap-merge");
  assert.deepEqual(a.bodies(), ["kept 1", "kept 2", "kept 3"]);
  excludes(await everythingOn(world), "zebra");
});

scenario(
  "a redaction reaches every copy, also one that is edited meanwhile",
  async (world, another) => {
    const { remote, a, b, round, assertGone } = await pair(world, another);
    const leak = `DB_PASSWORD=${SECRET}`;
    const line = (id, text) => `${JSON.stringify({ id, at: Date.now(), type: "agent", text })}\n`;
    for (const name of ["same", "edited", "earlier"]) {
      a.type(
        `fact/${name}`,
        recordText(name, `${name} ${leak}`),
      );
    }
    a.type(`trap/use-db-password-${SECRET.toLowerCase()}`, recordText(`Use ${leak}`, "in a title"));
    write(`${a.folder}/sessions/claude-one.jsonl`, line("1", `said ${leak}`));
    write(`${a.folder}/log/2026-12-machine.jsonl`, line("1", `logged ${leak}`));
    await round(a, b);
    await a.call("edit", { id: "fact-earlier", body: "mended" });
    await round(a, b);
    b.type("fact/edited", recordText("edited", `edited again ${leak}`));
    write(`${b.folder}/sessions/claude-one.jsonl`, line("2", `said again ${leak}`), {
      append: true,
    });

    includes(await a.text("redact", {}), "Renamed a record", "Rotate");
    await a.share(remote, { sessions: false });
    excludes(await historyOf(world, remote), SECRET);
    await round(a, b, a, b);
    await assertGone(SECRET.toLowerCase());
    assert.deepEqual(a.bodies(), b.bodies());
    includes(
      b.bodies().join(),
      "edited again DB_PASSWORD=[redacted]",
      "in a title",
      "same DB_PASSWORD=[redacted]",
    );
    assert.deepEqual(a.world.said(), [
      "said DB_PASSWORD=[redacted]",
      "said again DB_PASSWORD=[redacted]",
    ]);
    await a.call("redact", {});
    await round(a, b);
    await a.call("redact", {});
    assert.deepEqual((await a.share(remote)).outgoing, []);
  },
);

scenario(
  "a redaction reaches a record's earlier kind, which only a teammate ever had",
  async (world, another) => {
    const { a, b, round, assertGone } = await pair(world, another);
    const editor = await teammate(another());
    b.type("fact/login", recordText("Login", `DB_PASSWORD=${SECRET}`));
    await round(b, editor);
    await editor.call("edit", { id: "fact-login", kind: "decision" });
    editor.type("decision/login", recordText("Login", `Still DB_PASSWORD=${SECRET}`));
    await round(editor, b, a);
    await a.call("redact", {});
    await round(a, b, a);
    assert.deepEqual(b.bodies(), ["Still DB_PASSWORD=[redacted]"]);
    await assertGone(SECRET.toLowerCase());
  },
);

scenario(
  "a session's purge reaches a destination that gets sessions no more",
  async (world, another) => {
    const more = { sessions: true };
    const { a, b, round, assertGone } = await pair(world, another, more);
    const session = await a.converse("talk", ["Feed the zebra", "Fed"]);
    await round(a, b);
    await b.call("search", { query: "zebra" });
    more.sessions = false;
    await purge(a, session);
    await round(a, b);
    await assertGone("zebra");
  },
);
