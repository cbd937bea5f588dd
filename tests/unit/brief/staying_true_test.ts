/** A vault that has been written to for months: stale records, renames, copies, and one loud kind. */
import assert from "node:assert/strict";
import { withTimeLimit } from "../../../src/home/context.ts";
import { ownerPath } from "../../../src/home/layout.ts";
import { stateFolder } from "../../../src/home/state.ts";
import { memoryOf } from "../../../src/operations/routing/memory.ts";
import { readText, walkFiles } from "../../../src/system/files.ts";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, scenario, write } from "../../support/world.ts";
import {
  commandTrapsOperation,
  pathTrapsOperation,
  promptRecallOperation,
} from "../../../src/operations/hook_operations.ts";

const WORDINGS = [
  "Use pnpm",
  "Always use pnpm",
  "Use pnpm in this repo",
  "Please use `pnpm`.",
  "Always Use Pnpm!",
];

/** A project whose records are written as files, with the calls that its hooks make. */
async function vault(world) {
  const memory = inProcess(world);
  const { context, project } = await memory.open();
  const hooks = () => memoryOf({ ...withTimeLimit(context, 60_000), isHook: true });
  return {
    memory,
    put(kind, slug, { days = 1, body = "Some words.", ...fields } = {}) {
      const updated = new Date(Date.now() - days * DAY).toISOString();
      const lines = Object.entries({ title: slug, ...fields, updated })
        .map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
      const path = ownerPath(memory.env, project.id, "records", kind, `${slug}.md`);
      write(path, `---\n${lines.join("")}---\n${body}\n`);
      Deno.utimeSync(path, new Date(updated), new Date(updated));
      return `${kind}-${slug}`;
    },
    /** What a hook gives, and what the command does. */
    briefs: async (budget = 8192) => [
      await hooks().brief(project, { budget }),
      await memory.call("brief", { budget }),
    ],
    traps: async (path, had = []) =>
      (await hooks().run(pathTrapsOperation, project, { paths: [path], had })).ids,
    commandTraps: async (command) =>
      (await hooks().run(commandTrapsOperation, project, { command, had: [] })).ids,
    recall: async (prompt, had = []) =>
      (await hooks().run(promptRecallOperation, project, { prompt, had })).ids,
  };
}

const times = (amount, make) => Array.from({ length: amount }, (_, n) => make(n));

scenario("stale traps and rewordings leave room for what is live", async (world) => {
  const { put, briefs, memory } = await vault(world);
  const stale = times(
    60,
    (n) => put("trap", `old-${n}`, { severity: "high", paths: [`gone/${n}.ts`] }),
  );
  const critical = put("trap", "vital", { severity: "critical", paths: ["gone/**"] });
  const body = "npm breaks the lockfile.";
  const copies = WORDINGS.map((title, n) => put("preference", `p${n}`, { title, body }));
  const live = [put("trap", "quiet", { severity: "low", days: 300 }), put("decision", "today")];
  const plan = put("plan", "checkout");
  for (const { ids, text } of await briefs()) {
    const told = ids.filter((id) => copies.includes(id));
    assert.equal(told.length, 1);
    assert.deepEqual(new Set(ids.slice(0, 5)), new Set([critical, ...told, ...live, plan]));
    assert.equal(ids[0], critical);
    assert.ok(ids.length > 5 && ids.slice(5).every((id) => stale.includes(id)));
    assert.ok(text.indexOf(plan) < text.indexOf("trap-old-"));
    includes(text, "stale: its paths match no file");
  }
  write(`${memory.cwd}/gone/7.ts`, "");
  for (const { ids } of (await briefs()).reverse()) assert.ok(ids.includes("trap-old-7"));
});

scenario("no kind fills the brief", async (world) => {
  const { put, briefs } = await vault(world);
  const body = "A long explanation. ".repeat(20);
  const recent = [put("decision", "today", { severity: "low" }), put("preference", "terse")];
  times(40, (n) => put("decision", `loud-${n}`, { severity: "high", days: 100, body }));
  const trap = put("trap", "quiet", { severity: "low" });
  for (const { ids } of await briefs()) includes(ids.join(" "), ...recent, trap);
  for (const severity of ["high", "critical"]) {
    times(150, (n) => put("trap", `${severity}-${n}`, { severity, body }));
    for (const budget of [1500, 8192]) {
      for (const { ids, text } of await briefs(budget)) {
        includes(ids.join(" "), ...recent, `trap-${severity}-`);
        assert.ok(new TextEncoder().encode(text).length <= budget);
      }
    }
  }
});

scenario("a rename that git knows of is followed", async (world) => {
  const cwd = await world.repo();
  const files = [
    "src/cart.ts",
    "old/a.sql",
    "old/b.sql",
    "dead/x.ts",
    "dead/y.ts",
    "src/z.ts",
    "src/w.ts",
  ];
  for (const file of files) write(`${cwd}/${file}`, `${file}\n`.repeat(20));
  const commit = async (...args) => {
    await world.git(cwd, ...args);
    await world.git(cwd, "commit", "-qm", "Next");
  };
  await commit("add", ".");
  const { put, briefs, traps, memory } = await vault(world);
  times(40, (n) => put("trap", `loud-${n}`, { severity: "high", body: "" }));
  const file = put("trap", "file", { severity: "low", paths: ["src/cart.ts"] });
  const folder = put("trap", "folder", { paths: ["old/**/*.sql"] });
  const part = put("trap", "part", { paths: ["dead"] });
  const gone = put("trap", "gone", { paths: ["src/*.coffee", "*.pl"] });
  assert.deepEqual(await traps("src/cart.ts"), [file]);
  await commit("mv", "src/cart.ts", "src/basket.ts");
  await world.git(cwd, "mv", "old", "db");
  await world.git(cwd, "mv", "dead/x.ts", "src/x.ts");
  await commit("rm", "-q", "dead/y.ts");
  await world.git(cwd, "mv", "src/basket.ts", "src/bag.ts");
  assert.deepEqual(await traps("src/bag.ts"), [file]);
  assert.deepEqual(await traps("db/new.sql"), [folder]);
  assert.deepEqual([await traps("src/x.ts"), await traps("src/z.ts")], [[part], []]);
  for (const { text } of await briefs()) includes(text, "in src/bag.ts]", "in db/**/*.sql]");
  const { records } = await memory.call("list", { stale: true });
  assert.deepEqual(records.map(({ id }) => id), [gone]);
  write(`${cwd}/tools/deep/report.pl`, "");
  includes(await memory.text("list", { stale: true }), "No record is stale");
});

scenario("reminders tell a point once, and a live record before a stale one", async (world) => {
  const { put, recall, traps, memory } = await vault(world);
  const { shownKeyOf } = await import("../../../src/brief/reminders.ts");
  write(`${memory.cwd}/package.json`, "{}");
  const more = { body: "npm breaks the lockfile.", paths: ["package.json"] };
  WORDINGS.forEach((title, n) => put("trap", `p${n}`, { title, ...more }));
  const prompt = "pnpm lockfile";
  for (const ask of [(had) => recall(prompt, had), (had) => traps("package.json", had)]) {
    const told = await ask([]);
    assert.equal(told.length, 1);
    assert.deepEqual(await ask(told.map(shownKeyOf)), []);
  }
  times(20, (n) => put("trap", `o${n}`, { title: `Otter feeding ${n}`, paths: [`gone/${n}`] }));
  const live = put("fact", "live", { title: "Otter feeding is at noon" });
  assert.equal((await recall("otter feeding"))[0], live);
  excludes((await memory.call("review")).items.flatMap(({ ids }) => ids).join(), live);
});

scenario("text that is kept ready for a brief follows an edit and a purge", async (world) => {
  const { put, briefs, memory } = await vault(world);
  const short = put("decision", "short", { body: "Ship on Mondays." });
  put("decision", "long", { body: `Round half to even. ${"More words. ".repeat(300)}` });
  const folder = ownerPath(memory.env, (await memory.open()).project.id, "records", "decision");
  Deno.utimeSync(folder, new Date(0), new Date(0));
  const kept = () => [...walkFiles(stateFolder(memory.env))].map(readText).join("");
  for (const { text } of [...await briefs(), ...await briefs()]) {
    includes(text, "Ship on Mondays.");
    includes(text, "Round half to even.");
  }
  includes(kept(), "Ship on Mondays.");
  excludes(kept(), "More words. More words.");

  put("decision", "short", { body: "Ship on Fridays.", days: 2 });
  Deno.utimeSync(folder, new Date(0), new Date(0));
  for (const { text } of [...await briefs(), ...await briefs()]) includes(text, "Ship on Fridays.");
  await memory.call("forget", { id: short, purge: true });
  excludes(kept(), "Ship on");
});

scenario("a record of one line is said once, in a brief and in a search", async (world) => {
  const { put, briefs, memory } = await vault(world);
  put("decision", "squash", { title: "Squash the migrations", body: "Squash the migrations." });
  const { results } = await memory.call("search", { query: "migrations" });
  for (const text of [results[0].snippet, ...(await briefs()).map(({ text }) => text)]) {
    assert.equal(text.split("Squash the").length, 2);
  }
});

scenario("a command's trap fires however many outrank it, until it is closed", async (world) => {
  const { put, commandTraps } = await vault(world);
  times(80, (n) => put("trap", `loud-${n}`, { severity: "high" }));
  const fields = { severity: "low", days: 300, commands: ["pnpm db:migrate"] };
  const quiet = put("trap", "quiet", fields);
  put("trap", "closed", { ...fields, status: "resolved" });
  for (const _ of ["cold", "cached"]) {
    assert.deepEqual(await commandTraps("cd api && pnpm db:migrate"), [quiet, `${quiet} command`]);
  }
});
