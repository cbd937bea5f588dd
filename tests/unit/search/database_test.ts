import assert from "node:assert/strict";
import { indexPath, withIndex } from "../../../src/search/index/database.ts";
import { openDatabase } from "../../../src/system/sqlite.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario, write } from "../../support/world.ts";

/** An index that holds one row, and a function that counts the rows in it. */
async function indexWithRow(world) {
  const { context } = await inProcess(world).open();
  const use = (work) => withIndex(context, "shop", work);
  await use((database) => database.exec("INSERT INTO words (rowid, terms) VALUES (1, 'otter')"));
  const rows = () => use((database) => database.prepare("SELECT rowid FROM words('otter')").all());
  return { use, path: indexPath(context.env, "shop"), rows };
}

scenario("a fault in the work is thrown, once, and the index stays", async (world) => {
  const { use, rows } = await indexWithRow(world);
  let runs = 0;
  await assert.rejects(use(() => [runs++].missing()), TypeError);
  await assert.rejects(use((database) => database.exec("SELECT nothing FROM nowhere")));
  assert.deepEqual([runs, (await rows()).length], [1, 1]);
});

const DAMAGES = {
  "is no database": (path) => write(path, "x".repeat(9000)),
  "is cut short": (path) => Deno.truncateSync(path, 5000),
  "has garbled pages": (path) => write(path, Deno.readFileSync(path).fill(0x55, 4096)),
  "has another version": (path) => {
    const database = openDatabase(path);
    database.exec("PRAGMA user_version = 999");
    database.close();
  },
};

for (const [name, damage] of Object.entries(DAMAGES)) {
  scenario(`an index that ${name} is replaced by an empty one`, async (world) => {
    const { path, rows } = await indexWithRow(world);
    damage(path);
    const damaged = Deno.readFileSync(path);
    assert.deepEqual(await rows(), []);
    assert.notDeepEqual(Deno.readFileSync(path), damaged);
  });
}
