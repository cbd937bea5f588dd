import assert from "node:assert/strict";
import { spokenIn } from "../support/samples.ts";
import { excludes, includes, occurrences, read } from "../support/world.ts";
import { hostScenario } from "./drivers.ts";

const TRAP = { kind: "trap", title: "Totals are in cents", body: "Never round prices as floats" };
const REQUEST = "Add a discount to the cart";
const FAILING = "sh check-prices.sh";

const CONSTRAINT = "Keep the public API of the cart unchanged, and add no dependency";
const CORRECTION = "No, the discount applies before tax, not after it";
const RESUME = { claude: ["-c"], codex: ["resume", "--last"] };

const WORK = {
  claude: (repo) => [
    { tool: "Write", input: { file_path: `${repo}/cart.txt`, content: "discount\n" } },
    { tool: "Bash", input: { command: FAILING } },
    { tool: "mcp__carryover__remember", input: TRAP },
  ],
  codex: () => [
    {
      tool: "exec",
      input: `await tools.apply_patch(${
        JSON.stringify("*** Begin Patch\n*** Add File: cart.txt\n+discount\n*** End Patch")
      })`,
    },
    { tool: "exec_command", input: { cmd: FAILING } },
    { tool: "exec", input: `text(await tools.mcp__carryover__remember(${JSON.stringify(TRAP)}))` },
  ],
};

/** The one brief in a request to the model. */
function briefIn(request) {
  assert.equal(occurrences(request, "</carryover-brief>"), 1);
  return JSON.parse(`"${/<carryover-brief>\\n(.*?)<\/carryover-brief>/.exec(request)[1]}"`);
}

for (const [first, second] of [["claude", "codex"], ["codex", "claude"]]) {
  hostScenario(
    `the task, constraint and correction outlive "continue" in ${first} and a hop through ${second}`,
    [first, second],
    async (world, { session, install }) => {
      await install();
      await session(first, REQUEST, [WORK[first](world.cwd)[0], { text: "I have begun." }]);
      for (const prompt of [CONSTRAINT, CORRECTION, "yes", "go on", "continue"]) {
        await session(first, prompt, [{ text: "Working on it." }], { flags: RESUME[first] });
      }
      for (const [from, to] of [[first, second], [second, first]]) {
        const [opening] =
          (await session(to, "The other agent hit its limit, carry on", [])).requests;
        const brief = briefIn(opening);
        includes(brief, `Handoff from ${from}`, `- Task: ${REQUEST}\n`);
        includes(
          brief,
          `  User: ${CONSTRAINT}\n`,
          `  User: ${CORRECTION}\n`,
          "untracked: cart.txt",
        );
      }
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
    },
  );

  hostScenario(
    `work done in ${first} carries over to ${second}`,
    [first, second],
    async (world, { session, install }) => {
      const repo = world.cwd;
      await install();
      await world.remember(
        "trap",
        "Cart file is generated",
        "Regenerate it afterwards",
        "--path",
        "cart.txt",
      );
      const { requests } = await session(first, REQUEST, [...WORK[first](repo), {
        text: "The discount is half done.",
      }]);
      assert.equal(read(`${repo}/cart.txt`), "discount\n");
      includes(requests[1], "Stored traps for the file you are changing");
      // The hook gave the brief, so the first tool result does not repeat it.
      includes(requests.at(-1), "Saved trap-totals-are-in-cents", "Bound to project");
      assert.equal(occurrences(requests.at(-1), "<carryover-brief>"), 1);
      assert.equal(await world.git(repo, "status", "--porcelain", "--ignored"), "?? cart.txt");

      const worktree = `${world.root}/work/feature`;
      await world.git(repo, "worktree", "add", "-q", worktree, "-b", "feature");
      const [opening] = (await session(second, "Go on", [], { cwd: worktree })).requests;
      for (
        const part of [
          TRAP.body,
          `Handoff from ${first}`,
          `Task: ${REQUEST}`,
          `Ran: ${FAILING}`,
          `Last failed command: ${FAILING}`,
          "Files touched: cart.txt",
          "half done",
          "another branch, main",
          `agent ${first}`,
        ]
      ) {
        assert.equal(occurrences(briefIn(opening), part), 1, `${part} in ${briefIn(opening)}`);
      }
      assert.equal(await world.git(worktree, "status", "--porcelain", "--ignored"), "");

      const [stranger] =
        (await session(second, "Go on", [], { cwd: await world.repo("elsewhere/shop") })).requests;
      includes(stranger, "No memory yet");
      excludes(stranger, TRAP.body, REQUEST);
      assert.deepEqual(world.journal().filter(({ error }) => error), []);
      assert.deepEqual(
        (await world.json("doctor")).checks.filter(({ status }) => status !== "ok"),
        [],
      );
    },
  );

  hostScenario(
    `${second} takes over when ${first} hits a limit in mid-turn`,
    [first, second],
    async (world, { session, install }) => {
      await install();
      const refusal = {
        status: 400,
        body: {
          type: "error",
          error: { type: "invalid_request_error", message: "usage limit reached" },
        },
      };
      await session(first, REQUEST, [
        ...WORK[first](world.cwd).slice(0, 2),
        ...Array(9).fill(refusal),
      ], { fails: true });
      const [opening] = (await session(second, "Go on", [])).requests;
      includes(briefIn(opening), ", interrupted,", `User: ${REQUEST}`, FAILING);
    },
  );
}

hostScenario("hooks in both scopes give one brief, also after a resume and a compaction", [
  "claude",
], async (world, { session, install }) => {
  await install();
  await install("local");
  await world.remember(TRAP.kind, TRAP.title, TRAP.body);
  const briefs = async (prompt, ...flags) =>
    occurrences((await session("claude", prompt, [], { flags })).requests.at(-1), TRAP.body);
  assert.equal(await briefs("First"), 1);
  assert.equal(await briefs("Second", "-c"), 1);
  await session("claude", "/compact", [{ text: "<summary>Half done</summary>" }], {
    flags: ["-c"],
  });
  assert.equal(await briefs("Third", "-c"), 1);
  assert.deepEqual(spokenIn(world.entries()), [
    "First",
    "Done.",
    "Second",
    "Done.",
    "Third",
    "Done.",
  ]);
  assert.equal(world.entries().find(({ type }) => type === "summary").text, "Half done");
});

hostScenario("Copilot runs Claude Code's project hooks beside its own, and is briefed once", [
  "claude",
  "copilot",
], async (world, { session, install }) => {
  await install("local");
  await world.remember(TRAP.kind, TRAP.title, TRAP.body);
  assert.equal(occurrences((await session("copilot", REQUEST, [])).requests[0], TRAP.body), 1);
  assert.deepEqual(spokenIn(world.entries()), [REQUEST, "Done."]);
  assert.equal(world.entries().filter(({ type }) => type === "end").length, 1);
  assert.deepEqual([...new Set(world.journal().map(({ host }) => host))], ["copilot"]);
});
