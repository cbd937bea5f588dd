import assert from "node:assert/strict";
import * as fc from "fast-check";
import { undigestedBytes } from "../../../src/handoff/digest/cache.ts";
import { statePath } from "../../../src/home/state.ts";
import { lessonsOf, repairCuesOf } from "../../../src/lessons/cached_lessons.ts";
import { lessonsCache } from "../../../src/lessons/lesson.ts";
import { MAX_POSTPONED_BYTES } from "../../../src/lessons/postpone.ts";
import { removeFile } from "../../../src/system/files.ts";
import { sessionPath } from "../../../src/vault/sessions/session.ts";
import { hookedMemory, withoutTimeLimits } from "../../support/cached_memory.ts";
import { seeded } from "../../support/property.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { includes, scenario } from "../../support/world.ts";

/** A project in which hooks have captured one session, so that the lessons are cached. */
async function withCachedLessons(world, name = "shop") {
  const memory = hookedMemory(world, { cwd: await world.repo(name) });
  const newSession = () => claudeSession(world, undefined, memory.cwd, { gitBranch: "main" });
  const first = newSession().user("Lint the cart").tool("Bash", { command: "cargo clippy" });
  await memory.fire("stop", first.payload);
  const { context, project: { id } } = await memory.open();
  const sizeOf = ({ name }) => Deno.statSync(sessionPath(context.env, id, name)).size;
  return {
    memory,
    context,
    id,
    newSession,
    /** How many bytes of the session's file its digest and the lessons have yet to fold. */
    backlogOf(session) {
      const size = sizeOf(session);
      const { offset = size } = lessonsCache(context.env, id).previous().postponed ?? {};
      return {
        digest: undigestedBytes(context.env, id, session.name, size),
        lessons: size - offset,
      };
    },
  };
}

for (const next of ["session-end", "session-start"]) {
  scenario(
    `a turn's commands are folded at the next ${next}, and the brief has them`,
    async (world) => {
      using _ = withoutTimeLimits();
      const { memory, newSession, backlogOf } = await withCachedLessons(world);
      const session = newSession().user("Add the otter report").tool("Bash", {
        command: "cargo test",
      })
        .agent("The otter report is in place.");
      await memory.fire("stop", session.payload);
      assert.ok(backlogOf(session).digest > 0 && backlogOf(session).lessons > 0);
      if (next === "session-end") await memory.fire(next, session.payload);
      const backlogAtStart = backlogOf(session);
      const brief = await memory.hook("session-start", "claude", newSession().payload);
      includes(brief, "test: `cargo test`", "Add the otter report");
      assert.deepEqual(next === "session-end" ? backlogAtStart : backlogOf(session), {
        digest: 0,
        lessons: 0,
      });
    },
  );
}

scenario("a long session that never ends leaves only a small backlog", async (world) => {
  using _ = withoutTimeLimits();
  const { memory, newSession, backlogOf } = await withCachedLessons(world);
  const session = newSession();
  const backlogs = [];
  for (let turn = 0; turn < 30; turn++) {
    session.user(`Step ${turn}`).tool("Bash", { command: "cargo test" })
      .agent(`Turn ${turn} is done. `.repeat(400));
    await memory.fire("stop", session.payload);
    backlogs.push(...Object.values(backlogOf(session)));
  }
  const largest = Math.max(...backlogs);
  assert.ok(largest > MAX_POSTPONED_BYTES / 2 && largest <= MAX_POSTPONED_BYTES, `${backlogs}`);
});

/** Two repairs, as commands with the error line of each that fails. A turn runs one command. */
const REPAIRS = [
  [["cargo build", "error: no crates"], ["cargo vendor"], ["cargo build"]],
  [["npm test", "npm error Unsupported URL Type workspace"], ["pnpm test"], ["npm test"]],
];

scenario("the bridge's cues are never behind, however sessions take turns", async (world) => {
  using _ = withoutTimeLimits();
  const seen = { postponed: 0, withCues: 0, projects: 0 };
  const turns = fc.array(fc.tuple(fc.nat(2), fc.constantFrom(0, 0, 0, 1)), {
    minLength: 14,
    maxLength: 14,
  });
  const holds = async (order) => {
    const { memory, context, id, newSession } = await withCachedLessons(
      world,
      `shop${seen.projects++}`,
    );
    const sessions = [0, 1, 2].map(() => ({
      session: newSession().user("Mend the build"),
      steps: [0, 0],
    }));
    const cachePaths = ["lessons", "evidence"].map((name) => statePath(context.env, name, id));
    for (const [index, repair] of order) {
      const { session, steps } = sessions[index];
      const [command, error] = REPAIRS[repair][steps[repair]++ % 3];
      session.tool("Bash", { command }, error ? `Exit code 1\n${error}` : "", !!error);
      await memory.fire("stop", session.payload);
      const cues = await repairCuesOf(context, id);
      seen.postponed += Number(!!lessonsCache(context.env, id).previous().postponed);
      seen.withCues += Number(cues.programs.length > 0);
      // Compare with a rebuild from the sessions alone, and then put the caches back.
      const cached = cachePaths.map((path) => Deno.readFileSync(path));
      const lessons = await lessonsOf(context, id);
      cachePaths.forEach(removeFile);
      assert.deepEqual(JSON.stringify(lessons), JSON.stringify(await lessonsOf(context, id)));
      const rebuilt = await repairCuesOf(context, id);
      assert.deepEqual(cues.programs.toSorted(), rebuilt.programs.toSorted());
      assert.deepEqual(cues.phrases.toSorted(), rebuilt.phrases.toSorted());
      cachePaths.forEach((path, at) => Deno.writeFileSync(path, cached[at]));
    }
  };
  const inTurn = [0, 0, 0, 1, 1, 1].map((index) => [index, 0]);
  const afterUpdate = inTurn.toSpliced(3, 0, [2, 1]);
  const alternating = [0, 1, 0, 1, 0, 1].map((index) => [index, 0]);
  await fc.assert(fc.asyncProperty(turns, holds), {
    ...seeded(4),
    examples: [[inTurn], [alternating], [afterUpdate]],
  });
  assert.ok(seen.postponed > 0 && seen.withCues > 0, JSON.stringify(seen));
});
