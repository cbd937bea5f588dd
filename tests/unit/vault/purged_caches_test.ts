/** A purge leaves no word of a record in the caches that no lock protects. */
import assert from "node:assert/strict";
import { writeWordLists } from "../../../src/events/prefilter/word_lists.ts";
import { statePath } from "../../../src/home/state.ts";
import { loadFolderIndex } from "../../../src/search/index/folder_index.ts";
import { exists, removeFile } from "../../../src/system/files.ts";
import { eraseDerived } from "../../../src/vault/purge.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, includes, pause, read, scenario, write } from "../../support/world.ts";

const cachedText = (world) => world.files(/./, "state/cache").map(read).join("\n");

scenario("a purged trap's words leave the prefilter's lists at once", async (world) => {
  const memory = inProcess(world);
  const id = await memory.remember("trap", "Mind this", "It bites", {
    command: ["pnpm quokka"],
    path: ["db/wombat/**"],
  });
  await writeWordLists((await memory.open()).context);
  includes(world.files(/_triggers/, "state/cache").map(read).join(), "quokka", "wombat");
  await memory.call("forget", { id, purge: true });
  excludes(cachedText(world), "quokka", "wombat");
});

scenario("an index that is being built does not bring back a purged record", async (world) => {
  const memory = inProcess(world);
  await memory.remember("trap", "First", "Makes the project");
  const { context, project } = await memory.open();
  const paths = Array.from({ length: 30 }, (_, number) =>
    write(
      `${world.store}/vault/projects/${project.id}/records/fact/f${number}.md`,
      `---\ntitle: Fact ${number}\n---\nA quokka`,
    ));
  const summaries = statePath(context.env, "summaries", project.id, "fact");
  removeFile(summaries);
  const building = loadFolderIndex(context, project.id, "fact", {});
  // The build gives way after each record, so the purge can come after a few records were read.
  for (let turn = 1; !exists(summaries); turn++) await (turn % 50 ? 0 : pause(0));
  for (let turn = 0; turn < 30; turn++) await 0;
  paths.forEach(removeFile);
  eraseDerived(context, project.id, "records");
  const index = await building;
  assert.ok(index.get("quokka"), "the build had read a record before the purge");
  index.close();
  excludes(cachedText(world), "quokka");
});
