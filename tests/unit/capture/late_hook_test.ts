import assert from "node:assert/strict";
import { runHook } from "../../../src/events/dispatch.ts";
import { findHost } from "../../../src/hosts/catalog.ts";
import { openContext } from "../../../src/hosts/open_context.ts";
import { inProcess } from "../../support/in_process.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { scenario } from "../../support/world.ts";

scenario("a session that was queued with no time to ask git reaches its project", async (world) => {
  const memory = inProcess(world, { cwd: await world.repo() });
  const session = claudeSession(world).user("Feed the otter");
  const call = { event: "session-start", registered: findHost("claude"), report: {} };
  await runHook(await openContext(memory.env, { isHook: true, deadline: 0 }), {
    ...call,
    payload: session.payload,
  });
  assert.notEqual(call.report.project, (await memory.open()).project.id);
  const { sessions } = await memory.call("sessions");
  assert.equal(sessions.length, 1);
});
