/** A name is the same in composed and in decomposed Unicode. */
import assert from "node:assert/strict";
import { isCaptureAllowedIn } from "../../../src/capture/consent.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { itemsMatchingFiles } from "../../../src/text/globs.ts";
import { listRecords } from "../../../src/vault/records/listing.ts";
import { inProcess } from "../../support/in_process.ts";
import { includes, posixScenario, write } from "../../support/world.ts";

for (const [onDisk, typed] of [["NFD", "NFC"], ["NFC", "NFD"]]) {
  const [disk, type] = [onDisk, typed].map((form) => (text) => text.normalize(form));

  posixScenario(`a trap in ${typed} fires for a folder in ${onDisk}`, async (world) => {
    const cwd = await world.repo();
    const memory = inProcess(world, { cwd });
    const file = write(`${cwd}/${disk("src/café/menü.ts")}`, "");
    const globs = ["src/café", "src/café/**", "src/café/*.ts", "**/café/men?.ts", "menü.ts"];
    for (const [index, glob] of globs.entries()) {
      await memory.remember("trap", `Trap ${index}`, `Body ${index}`, { path: [type(glob)] });
    }
    assert.deepEqual((await memory.call("list", { stale: true })).records, []);
    const { context, project } = await memory.open();
    const { records } = await listRecords(context, project.id, {});
    assert.equal(
      (await itemsMatchingFiles(records, [disk("src/café/menü.ts")])).size,
      globs.length,
    );

    await world.install("claude");
    // The first call writes the words by which the bridge lets the later ones through.
    for (const session_id of ["a", "b", "c"]) {
      const payload = { session_id, cwd, tool_name: "Edit", tool_input: { file_path: file } };
      const { out } = await world.exec(
        `${world.store}/bin/carryover-hook`,
        ["pre-tool", "--host", "claude"],
        { input: JSON.stringify(payload) },
      );
      includes(out, "Body ");
    }
  });

  posixScenario(`a trap in ${typed} follows the rename of a folder in ${onDisk}`, async (world) => {
    const cwd = await world.repo();
    const memory = inProcess(world, { cwd });
    write(`${cwd}/${disk("café/a.ts")}`, "Some content");
    await world.git(cwd, "add", ".");
    await world.git(cwd, "commit", "-qm", "Add");
    await memory.remember("trap", "Trap", "Body", { path: [type("café/**")] });
    await world.git(cwd, "mv", disk("café"), disk("thé"));
    assert.deepEqual((await memory.call("list", { stale: true })).records, []);
  });

  posixScenario(`an ignore entry in ${typed} covers a folder in ${onDisk}`, async (world) => {
    const far = write(`${world.root}/far/a`, "").slice(0, -2);
    Deno.symlinkSync(far, `${world.home}/${disk("liée")}`);
    const folder = `${world.home}/${disk("Müller/café/src")}`;
    const entries = {
      "~/Müller": folder,
      "~/Müller/c?fé": folder,
      "caf[éè]": folder,
      "~/liée": far,
    };
    for (const [entry, where] of Object.entries(entries)) {
      world.configure(`ignore: ["${type(entry)}"]`);
      const context = await openContext(world.environment());
      assert.deepEqual([
        isCaptureAllowedIn(context, where),
        isCaptureAllowedIn(context, world.root),
      ], [
        false,
        true,
      ]);
    }
  });
}
