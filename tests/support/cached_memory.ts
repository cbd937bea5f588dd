/** A memory whose hooks take the paths that the executable's hooks take, for tests of the caches. */
import assert from "node:assert/strict";
import { runHook } from "../../src/events/dispatch.ts";
import { findHost } from "../../src/hosts/catalog.ts";
import { openContext } from "../../src/hosts/open_context.ts";
import { NO_DEADLINE } from "../../src/system/deadline.ts";
import { writeAtomic } from "../../src/system/files.ts";
import { inProcess } from "./in_process.ts";
import { pause, read } from "./world.ts";

export function hookedMemory(world, options) {
  const memory = inProcess(world, options);
  const { env, cwd } = memory;
  return Object.assign(memory, {
    async fire(event, payload) {
      const report = { at: env.now(), host: "claude", event };
      const context = await openContext(env, { isHook: true, deadline: NO_DEADLINE });
      const call = { event, registered: findHost("claude"), payload: { cwd, ...payload }, report };
      const reply = await runHook(context, call);
      assert.equal(report.error, undefined);
      return reply;
    },
  });
}

/** Switches off every time limit, so that a busy machine cannot cut a hook's answer short. */
export function withoutTimeLimits() {
  const [now, timeout] = [performance.now, AbortSignal.timeout];
  performance.now = () => 0;
  // The shortest timeouts are pauses for a tick of the file clock, which still have to end.
  AbortSignal.timeout = (wait) => timeout.call(AbortSignal, wait < 50 ? wait : 60_000);
  return {
    [Symbol.dispose]() {
      performance.now = now;
      AbortSignal.timeout = timeout;
    },
  };
}

/** Replaces a file as an editor or a restore does: by a rename, in a later tick of the file clock. */
export async function replaceFile(path, change) {
  await pause(12);
  writeAtomic(path, change(read(path)));
}
