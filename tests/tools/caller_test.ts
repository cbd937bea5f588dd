/** A command that is typed on a real terminal is the person's. */
import assert from "node:assert/strict";
import { converse } from "../support/terminal.ts";
import { onBothBuilds } from "../support/tools.ts";

onBothBuilds(
  "an editor's terminal is the person's, and an agent's terminal is not",
  async (world) => {
    await world.repo();
    const originWith = async (env) => {
      await converse(world, "remember --kind fact --title Seen --body Here </dev/null", [], env);
      return (await world.json("get fact-seen")).origin;
    };
    assert.equal(await originWith({ CLAUDECODE: "1", TERM_PROGRAM: "vscode" }), "person");
    assert.equal(await originWith({ CURSOR_AGENT: "1", TERM_PROGRAM: "vscode" }), "agent");
  },
);
