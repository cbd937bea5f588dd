import assert from "node:assert/strict";
import { repairSession } from "../../../src/migrations/repair_session.ts";
import { storeBatch } from "../../../src/capture/dedupe/store_entries.ts";
import { inProcess } from "../../support/in_process.ts";
import { scenario } from "../../support/world.ts";

scenario(
  "a correction takes no typed prompt for a delegation because the prompt opens with a tag",
  async (world) => {
    const { context, project } = await inProcess(world).open();
    const start = { host: "roo", session: "child", background: true, parent: "roo-parent" };
    const typed = "<table> is the element to use";
    const request = { type: "delegation", text: "Build the invoice page" };
    const entries = [
      { id: "a", at: 1000, ...request },
      { id: "b", at: 2000, type: "user", text: typed, hash: "h", length: typed.length },
    ];
    await storeBatch(context, project, { start, entries });
    // A transcript without times is dated by its file, so a later reading gives another time.
    const rereading = { ...start, entries: [{ id: "a", at: 3000, ...request }] };
    assert.equal(await repairSession(context, project, rereading), 0);
    assert.deepEqual(world.said(), [request.text, typed]);
  },
);
