/** A purge leaves no word of a record in the record index, which no lock protects. */
import assert from "node:assert/strict";
import { statePath } from "../../../src/home/state.ts";
import { loadFolderIndex } from "../../../src/search/index/folder_index.ts";
import { exists, removeFile } from "../../../src/system/files.ts";
import { eraseDerived } from "../../../src/vault/purge.ts";
import { inProcess } from "../../support/in_process.ts";
import { excludes, pause, read, scenario, write } from "../../support/world.ts";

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
  excludes(world.files(/./, "state/cache").map(read).join("\n"), "quokka");
});
