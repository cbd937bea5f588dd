/** What the brief says after failed tests are run again in the background, or are cut off. */
import assert from "node:assert/strict";
import { outcomesOf } from "../../src/handoff/timeline.ts";
import { excludes, includes, pause, write } from "../support/world.ts";
import { DRIVERS, hostScenario, isTestedFully } from "./drivers.ts";

const TESTS = "sh run-tests.sh";
const REQUEST = "Make the invoice tests pass";
const SECONDS = 3;

/** Tests that fail at once, and in their second run take a while and exit with `code`. */
const script = (code) =>
  `if [ -e ran ]; then sleep ${SECONDS}; exit ${code}; fi
: >ran; echo "Error: the invoice total is off by one" >&2; exit 1
`;

/** Runs the tests, and again by the step `rerun`. Gives the stored outcomes of both runs. */
async function runTwice(world, { session, install }, id, code, rerun, ...later) {
  await install();
  write(`${world.cwd}/run-tests.sh`, script(code));
  // A script that has passed in only one session is offered only if git tracks it.
  await world.git(world.cwd, "add", "run-tests.sh");
  await session(id, REQUEST, [DRIVERS[id].shell(TESTS), rerun(TESTS), ...later]);
  await world.ok("import");
  assert.deepEqual(world.journal().filter(({ error }) => error), []);
  const entries = world.entries();
  const prompts = entries.flatMap(({ type, text }) => type === "user" ? text : []);
  assert.deepEqual(prompts.map((text) => text.replaceAll('"', "")), [REQUEST]);
  const outcomes = outcomesOf(entries);
  return entries.flatMap(({ command, call }) => command === TESTS ? outcomes.get(call) : []);
}

for (const [id, { background, timed, awaitEnd, atExit = "unknown" }] of Object.entries(DRIVERS)) {
  if (!isTestedFully(id)) continue;

  for (const [way, rerun] of [["in the background", background], ["past its time limit", timed]]) {
    if (!rerun) continue;
    hostScenario(`${id}: an unfinished run ${way} closes no failure`, [id], async (world, host) => {
      const outcomes = await runTwice(world, host, id, 1, rerun);
      assert.deepEqual(outcomes, ["failed", atExit]);
      const brief = await world.ok("brief");
      includes(brief, `Last failed command: ${TESTS}`);
      excludes(brief, "What works here");
    });
  }

  if (!awaitEnd) continue;
  hostScenario(
    `${id}: an unfinished run that later passes closes the failure`,
    [id],
    async (world, host) => {
      const afterEnd = async (request) => {
        await pause(SECONDS * 1000 + 500);
        return awaitEnd(request);
      };
      assert.deepEqual(await runTwice(world, host, id, 0, background, afterEnd), ["failed", "ok"]);
      const brief = await world.ok("brief");
      includes(brief, "What works here");
      excludes(brief, "Last failed command");
    },
  );
}
