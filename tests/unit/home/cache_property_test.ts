/**
 * Deleting caches changes no answer. Two homes live through one story, with the same repository and
 * transcripts. One keeps its caches, and the other loses some before any step.
 * `CARRYOVER_TEST_CASES` sets the number of stories.
 */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { listState, STATE_FILES, STATE_NAMES } from "../../../src/home/state.ts";
import { exists, removeFile, walkFiles } from "../../../src/system/files.ts";
import { DAY, MINUTE } from "../../../src/system/time.ts";
import { hookedMemory, replaceFile, withoutTimeLimits } from "../../support/cached_memory.ts";
import { seeded } from "../../support/property.ts";
import { line } from "../../support/transcripts.ts";
import { makeWorld, read, scenario, write } from "../../support/world.ts";

const CACHES = STATE_NAMES.filter((name) => STATE_FILES[name].disposable);
const ANIMALS = ["otter", "heron", "stoat"];
const BRANCHES = ["main", "export", "login"];
const NPM_FAILS = ["npm test", "npm error Unsupported URL Type workspace"];
const BUILD_FAILS = ["pnpm build", "Error: Cannot find module 'left-pad'"];
/** Commands, each with its error if it fails. */
const RUNS = [
  [NPM_FAILS, ["pnpm test"]],
  [BUILD_FAILS, ["pnpm install"], ["pnpm build"]],
  [NPM_FAILS],
  [["pnpm test"]],
  [["pnpm lint"], ["git status"]],
];

const pick = (list, choice) => list[choice % list.length];
const taskAbout = (animal) => `Add the ${animal} report to the invoices page`;

/** The steps of a story. Each takes two small numbers, by which it makes its choices. */
function storySteps(world, repo, homes) {
  let now = Date.now() - DAY;
  let serial = 0;
  let branch = "main";
  const sessions = [];
  const records = [];
  const inBoth = async (work) => {
    const results = [];
    for (const home of homes) {
      home.clock.now = now;
      results.push(
        JSON.stringify(await work(home), null, 1)?.replaceAll(home.env.carryoverHome, ""),
      );
    }
    assert.equal(results[1], results[0]);
    return results[0] && JSON.parse(results[0]);
  };
  const vaultFiles = (home, pattern) =>
    [...walkFiles(`${home.env.carryoverHome}/vault`)].filter((path) => pattern.test(path)).sort();
  const replaceInVault = (pattern, choice, change) =>
    inBoth(async (home) => {
      const path = pick(vaultFiles(home, pattern), choice);
      if (path) await replaceFile(path, change);
    });

  const add = (session, role, content, parentUuid = session.last) => {
    const uuid = session.last = `turn-${++serial}`;
    const more = { uuid, parentUuid, timestamp: new Date(now += 1000).toISOString() };
    const text = line(repo, role, content, { ...more, gitBranch: branch });
    write(session.transcript_path, text, { append: true });
  };
  const call = (session, name, input) => {
    const id = `call-${++serial}`;
    add(session, "assistant", [{ type: "tool_use", id, name, input }]);
    return id;
  };
  const result = (session, tool_use_id, error) => {
    const content = error ? `Exit code 1\n${error}` : "";
    add(session, "user", [{ type: "tool_result", tool_use_id, content, is_error: !!error }]);
  };
  const stop = ({ session_id, transcript_path }) =>
    inBoth((home) => home.fire("stop", { session_id, transcript_path }));
  const open = (copied = "", last = null) => {
    const session_id = `s${sessions.length}`;
    const transcript_path = write(`${world.home}/.claude/projects/p/${session_id}.jsonl`, copied);
    now += MINUTE;
    return sessions[sessions.push({ session_id, transcript_path, last }) - 1];
  };
  const inSession = (work) => async (which, choice) => {
    const session = pick(sessions, which);
    await work(session, choice);
    await stop(session);
  };
  const runCommands = (session, choice) => {
    for (const [command, error] of pick(RUNS, choice)) {
      result(session, call(session, "Bash", { command }), error);
    }
  };
  const withRecord = (work) => (which, choice) =>
    records.length > 0 && inBoth((home) => work(home, pick(records, which), choice));

  return {
    async remember(kind, choice) {
      const animal = pick(ANIMALS, choice);
      const input = [pick(["trap", "decision", "fact"], kind), `Mind the ${animal} ${++serial}`];
      const body = `The ${animal} report needs care ${serial}`;
      now += MINUTE;
      records.push(
        await inBoth((home) => home.remember(...input, body, { path: [`src/${animal}.ts`] })),
      );
    },
    edit: withRecord((home, id, choice) =>
      home.call("edit", { id, body: `Ask the ${pick(ANIMALS, choice)}` }).catch(({ code }) => code)
    ),
    forget: withRecord((home, id, choice) =>
      home.call("forget", { id, purge: choice % 2 === 0 }).catch(({ code }) => code)
    ),
    editByHand: (which, choice) =>
      replaceInVault(
        /\/records\/.*\.md$/,
        which,
        (text) => text.replace(/otter|heron|stoat/g, pick(ANIMALS, choice)),
      ),

    async startSession(animal, choice) {
      const session = open();
      add(session, "user", taskAbout(pick(ANIMALS, animal)));
      runCommands(session, choice);
      await stop(session);
    },
    talk: inSession((session, choice) => {
      add(session, "user", `What does the ${pick(ANIMALS, choice)} eat?`);
      add(session, "assistant", [{ type: "text", text: "The report says fish." }]);
    }),
    run: inSession(runCommands),
    editFile: inSession((session, choice) =>
      result(
        session,
        call(session, "Edit", { file_path: `${repo}/src/${pick(ANIMALS, choice)}.ts` }),
      )
    ),
    /** Two calls at once, with a capture between their results. */
    runTogether: inSession(async (session) => {
      const failing = call(session, "Bash", { command: NPM_FAILS[0] });
      result(session, call(session, "Bash", { command: "pnpm test" }));
      await stop(session);
      result(session, failing, NPM_FAILS[1]);
    }),
    /** The person takes everything back, and starts again. A fork copies only what follows. */
    rewind: inSession((session, choice) => {
      const { parentUuid } = JSON.parse(read(session.transcript_path).split("\n")[0]);
      session.liveFrom = read(session.transcript_path).length;
      add(session, "user", `${taskAbout(pick(ANIMALS, choice))} again`, parentUuid);
    }),
    async fork(which, choice) {
      const parent = pick(sessions, which);
      const session = open(read(parent.transcript_path).slice(parent.liveFrom), parent.last);
      add(session, "user", `Try the ${pick(ANIMALS, choice)} another way`);
      await stop(session);
    },
    replaceSession: (which, choice) =>
      replaceInVault(
        /\/sessions\/.*\.jsonl$/,
        which,
        (text) =>
          text.replace(/otter|heron|stoat/g, pick(["raven", "kingfisher"], choice))
            .replaceAll("pnpm test", "yarn test").replaceAll('"branch":"main"', '"branch":"next"'),
      ),

    async switchBranch(choice) {
      await world.git(repo, "switch", "-q", branch = pick(BRANCHES, choice));
    },
    async renameInGit(choice, isDeleted) {
      const path = `src/${pick(ANIMALS, choice)}.ts`;
      if (!exists(`${repo}/${path}`)) return;
      await world.git(
        repo,
        ...isDeleted % 3 === 0 ? ["rm", "-q", path] : ["mv", path, `src/moved${++serial}.ts`],
      );
      await world.git(repo, "commit", "-qm", "Tidy up");
    },

    /** Hooks answer first, because the commands would bring the caches up to date for them. */
    async ask(choice) {
      const animal = pick(ANIMALS, choice);
      const reader = { session_id: `reader${++serial}` };
      const brief = await inBoth((home) => home.fire("session-start", reader));
      assert.match(brief, /report/);
      await inBoth((home) => home.call("list", { all: true }));
      await inBoth((home) => home.call("sessions"));
      await inBoth((home) => home.call("sessions", { active: true }));
      await inBoth((home) => home.call("lessons"));
      await inBoth((home) =>
        home.call("why", { target: `src/${ANIMALS[0]}.ts` }).catch(({ code }) => code)
      );
      for (const query of [`${animal} report`, "raven kingfisher yarn"]) {
        await inBoth((home) => home.call("search", { query, limit: 5 }));
      }
    },
  };
}

const WEIGHTS = {
  remember: 3,
  edit: 1,
  forget: 1,
  editByHand: 1,
  startSession: 3,
  talk: 1,
  run: 2,
  editFile: 1,
  runTogether: 1,
  rewind: 1,
  fork: 2,
  replaceSession: 2,
  switchBranch: 2,
  renameInGit: 2,
  ask: 3,
};

const STEP = fc.record({
  name: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([name, n]) => Array(n).fill(name))),
  choices: fc.tuple(fc.nat(5), fc.nat(5)),
  deleted: fc.oneof(fc.constant([]), fc.subarray(CACHES), fc.constant(CACHES)),
});

async function tell(world, story) {
  const repo = await world.repo("shop", "https://example.com/shop.git");
  for (const animal of ANIMALS) write(`${repo}/src/${animal}.ts`, `export const ${animal} = 1;\n`);
  await world.git(repo, "add", ".");
  await world.git(repo, "commit", "-qm", "Add the animals");
  for (const branch of BRANCHES.slice(1)) await world.git(repo, "branch", branch);
  const homes = ["keeps", "loses"].map((name) => {
    write(`${world.root}/${name}/config.yaml`, "budget: 6000\n");
    return hookedMemory(world, {
      cwd: repo,
      variables: { CARRYOVER_HOME: `${world.root}/${name}` },
    });
  });
  const steps = storySteps(world, repo, homes);
  await steps.startSession(0, 0);
  await steps.remember(0, 0);
  for (const { name, choices, deleted } of story) {
    for (const cache of deleted) {
      for (const { path } of listState(homes[1].env, cache)) removeFile(path);
    }
    await steps[name](...choices);
  }
}

scenario("deleting any caches at any points of a story changes no answer", async () => {
  using _ = withoutTimeLimits();
  const stories = fc.tuple(fc.array(STEP, { minLength: 14, maxLength: 22 }), STEP)
    .map(([steps, last]) => [...steps, { ...last, name: "ask" }]);
  const cases = Number(Deno.env.get("CARRYOVER_TEST_CASES") ?? 5);
  await fc.assert(
    fc.asyncProperty(stories, async (story) => {
      const world = makeWorld();
      await tell(world, story).finally(() => world.close());
    }),
    // Shrinking would tell hundreds of stories more.
    { ...seeded(cases), endOnFailure: true },
  );
});
