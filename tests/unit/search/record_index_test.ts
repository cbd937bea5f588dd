/** The index of records: its updates, its time limit, and its recovery from damage. */
import assert from "node:assert/strict";
import { wordSource, writeRecords } from "../../../scripts/bench/corpus.ts";
import { openSortedCache, writeSortedCache } from "../../../src/home/cache/sorted.ts";
import { ownerPath } from "../../../src/home/layout.ts";
import { listState, statePath } from "../../../src/home/state.ts";
import { dropRecordIndexes, findRecords } from "../../../src/search/index/record_index.ts";
import { queryTerms, termsOf } from "../../../src/search/terms.ts";
import { exists, removeFile, writeAtomic } from "../../../src/system/files.ts";
import { DAY } from "../../../src/system/time.ts";
import { inProcess } from "../../support/in_process.ts";
import { includes, pause, read, scenario, write } from "../../support/world.ts";

async function withRecords(world, count) {
  const memory = inProcess(world);
  const { context, project } = await memory.open();
  writeRecords(ownerPath(context.env, project.id), count);
  const find = async (text, more = {}) => {
    const query = { text, terms: queryTerms(text), limit: 20, isPrompt: true, ...more };
    const { addresses, documentFrequency, total } = await findRecords(context, project.id, query);
    return { addresses, documentFrequency, total };
  };
  return { find, drop: () => dropRecordIndexes(context.env, project.id), env: context.env };
}

scenario("after edits and deletions, the index answers as a new index does", async (world) => {
  const { find, drop } = await withRecords(world, 120);
  const words = wordSource(7);
  await find("");
  for (let round = 0; round < 6; round++) {
    const files = world.files(/\.md$/).sort();
    const query = `${words.draw(30)} narwhal`;
    removeFile(files[round * 17]);
    write(files[round * 11 + 3], ` ${words.draw(20)} narwhal`, { append: true });
    writeAtomic(files[round].replace(".md", `-${round}.md`), read(files[100 - round]));
    const updated = await find(query);
    drop();
    assert.deepEqual(updated, await find(query));
    const texts = world.files(/\.md$/).map((path) => termsOf(read(path)));
    assert.equal(updated.total, texts.length);
    assert.equal(
      updated.documentFrequency.get("narwhal"),
      texts.filter((terms) => terms.includes("narwhal")).length,
    );
  }
});

scenario("updates that run out of time add up to the whole index", async (world) => {
  const { find, drop } = await withRecords(world, 300);
  await pause(30);
  const query = wordSource(8).draw(30);
  const expected = await find(query);
  drop();
  const now = performance.now;
  let ticks = 0;
  // Each reading of the clock takes a millisecond, which leaves time to start one folder.
  performance.now = () => ticks++;
  try {
    const totals = [];
    while (totals.length < 30 && totals.at(-1) !== 300) {
      totals.push((await find(query, { quick: true, timeoutMs: 2 })).total);
    }
    assert.ok(totals.length > 5 && totals.every((total, at) => total > (totals[at - 1] ?? 0)));
    assert.deepEqual(await find(query, { quick: true, timeoutMs: 2 }), expected);
  } finally {
    performance.now = now;
  }
});

scenario("an index with a damaged end is rebuilt", async (world) => {
  const { find, env } = await withRecords(world, 100);
  await pause(30);
  const query = wordSource(9).draw(30);
  const expected = await find(query);
  const damages = [
    (bytes) => bytes.fill(0, bytes.length >> 1),
    (bytes) => bytes.subarray(0, bytes.length >> 1),
  ];
  for (const damage of damages) {
    const files = listState(env, "recordIndex");
    assert.equal(files.length, 5);
    for (const { path } of files) write(path, damage(Deno.readFileSync(path)));
    assert.deepEqual(await find(query, { quick: true }), expected);
  }
});

scenario("a prompt recalls without SQLite, and sees an edit that a command saw", async (world) => {
  const memory = inProcess(world);
  await memory.remember("trap", "Walrus tusks", "They are sharp");
  const prompt = (text) => memory.hook("prompt", "claude", { prompt: text });
  includes(await prompt("polish the walrus tusks"), "They are sharp");
  const [path] = world.files(/walrus-tusks\.md$/);
  write(path, read(path).replace("Walrus tusks", "Narwhal horns"));
  await pause(30);
  await memory.call("list");
  includes(await prompt("polish the narwhal horns"), "They are sharp");
  assert.deepEqual(world.files(/\.sqlite$/, "state"), []);
});

scenario("gc deletes the SQLite index of records that an earlier release left", async (world) => {
  const memory = inProcess(world);
  const { project } = await memory.open();
  const paths = ["records", "records-compat", "sessions"].map((name) =>
    write(statePath(memory.env, "index", project.id, name), "")
  );
  memory.clock.now = Date.now() + 2 * DAY;
  await memory.call("gc");
  assert.deepEqual(paths.map((path) => exists(path)), [false, false, true]);
});

for (const count of [0, 1, 300, 20_000]) {
  scenario(`a sorted cache of ${count} entries gives them back, even once replaced`, (world) => {
    const path = `${world.root}/cache`;
    const table = new Map(
      Array.from({ length: count }, (_, at) => [`ä${at}語`, "x".repeat(at % 997 ? at % 9 : 3000)]),
    );
    writeSortedCache(path, { count }, table);
    const cache = openSortedCache(path);
    writeSortedCache(path, {}, new Map([["other", "value"]]));
    assert.deepEqual(cache.summary, { count });
    assert.deepEqual([...table.keys()].map(cache.get), [...table.values()]);
    assert.deepEqual(["", "ä0", "語"].map(cache.get), [undefined, undefined, undefined]);
    for (const prefix of ["", "ä1", "ä29", "b", "語"]) {
      const expected = [...table].filter(([key]) => key.startsWith(prefix));
      assert.deepEqual(cache.withPrefix(prefix), expected.sort(([a], [b]) => a < b ? -1 : 1));
    }
    cache.close();
  });
}

scenario("a prompt scores a record by its file, if the index has missed an edit", async (world) => {
  const memory = inProcess(world);
  await memory.remember("fact", "Tusks", "They are sharp");
  await pause(30);
  const prompt = () => memory.hook("prompt", "claude", { prompt: "polish narwhal ivory tusks" });
  assert.equal(await prompt(), "");
  const [path] = world.files(/tusks\.md$/);
  write(path, read(path).replace("Tusks", "Narwhal ivory tusks"));
  includes(await prompt(), "They are sharp");
});

scenario("a key or private text in a local prompt does not change recall", async (world) => {
  const memory = inProcess(world);
  await memory.remember("trap", "Walrus tusks", "They are sharp");
  const prompt = (text) => memory.hook("prompt", "claude", { prompt: text });
  const key = `ghp_${"aBc1DeF2gHi3JkL4mNo5PqR6sTu7VwX8yZa9"}`;
  includes(await prompt(`use ${key} on the walrus tusks`), "They are sharp");
  assert.equal(await prompt("polish <private>the walrus tusks</private>"), "");
});
