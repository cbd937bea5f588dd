/** Each row is a session's hooks in order, and what the model is due at each. */
import assert from "node:assert/strict";
import { nextDelivery } from "../../../src/events/delivery.ts";

const ALL = ["session-start", "subagent-start", "prompt", "pre-tool"];
const RULES = {
  usual: { contextEvents: ALL, resumeKeepsBrief: true },
  forgetful: { contextEvents: ALL, compactionSignal: "pre-compact" },
  late: { contextEvents: ALL, lateBriefEvents: ["prompt"], compactionSignal: "transcript" },
  afterTools: { contextEvents: ["post-tool"], lateBriefEvents: ["post-tool"] },
  deaf: { contextEvents: [] },
};

const start = (source = "startup", more) => ({ event: "session-start", source, ...more });
const prompt = (more) => ({ event: "prompt", prompt: "Go", ...more });
const subagent = (agent) => ({ event: "subagent-start", agent });
const twin = (hook) => ({ ...hook, after: 100 });

// A hook is its input, with `after` milliseconds, the `compactions` that it finds, and `fails`.
const TABLE = [
  ["a start is briefed, and nothing after it", "usual", [start(), prompt(), start()], "brief - -"],
  [
    "compaction and clear lose the brief",
    "usual",
    [start(), start("compact"), start("clear")],
    "brief brief brief",
  ],
  ["a resume that keeps it gets the news", "usual", [start(), start("resume")], "brief news"],
  ["a resume of a session never briefed gets it all", "usual", [start("resume")], "brief"],
  ["a resume that loses it gets it again", "forgetful", [start(), start("resume")], "brief brief"],
  [
    "a twin is skipped",
    "usual",
    [start(), twin(start()), prompt(), twin(prompt())],
    "brief skip - skip",
  ],
  [
    "twins are skipped when the start and the first prompt interleave",
    "forgetful",
    [start("resume"), twin(prompt()), twin(start("resume")), twin(prompt())],
    "brief - skip skip",
  ],
  [
    "a start or a prompt after a finished turn is no twin",
    "forgetful",
    [start("resume"), ...[prompt(), { event: "stop" }, start("resume"), prompt()].map(twin)],
    "brief - - brief -",
  ],
  [
    "a second clear after a prompt is no twin",
    "usual",
    [start("clear"), ...[prompt(), start("clear"), prompt()].map(twin)],
    "brief - brief -",
  ],
  [
    "a twin of a compaction's start is skipped",
    "usual",
    [start("compact"), twin(start("compact"))],
    "brief skip",
  ],
  [
    "a plugin gets it whenever it asks",
    "usual",
    [start("load"), twin(start("load"))],
    "brief brief",
  ],
  ["a failed brief comes with the next prompt", "usual", [
    start("startup", { fails: true }),
    prompt(),
    prompt(),
  ], "brief brief -"],
  ["or with its twin", "usual", [start("startup", { fails: true }), twin(start())], "brief brief"],
  [
    "failed news is not owed",
    "usual",
    [start(), start("resume", { fails: true }), prompt()],
    "brief news -",
  ],
  [
    "a discarded reply is no delivery",
    "usual",
    [start("clear", { isReplyIgnored: true }), prompt()],
    "- brief",
  ],
  ["a prompt alone brings nothing", "usual", [prompt()], "-"],
  ["unless the host has no start", "late", [prompt(), prompt()], "brief -"],
  ["nor does one without a session", "late", [prompt({ session: undefined })], "-"],
  ["nor a subagent's", "late", [prompt({ agent: "a" })], "-"],
  ["a host that hears only after tools", "afterTools", [start(), prompt(), { event: "post-tool" }, {
    event: "post-tool",
  }], "- - brief -"],
  ["a host that hears nothing", "deaf", [start(), prompt()], "- -"],
  ["pre-compact loses it where no start follows", "forgetful", [
    start(),
    { event: "pre-compact" },
    prompt(),
    prompt(),
  ], "brief - brief -"],
  ["and not where one does", "usual", [start(), { event: "pre-compact" }, prompt()], "brief - -"],
  ["a compaction in the transcript loses it, once", "late", [
    prompt(),
    prompt({ compactions: 1 }),
    prompt({ compactions: 1 }),
  ], "brief brief -"],
  ["one from before the brief does not", "late", [
    prompt({ compactions: 2 }),
    prompt({ compactions: 2 }),
  ], "brief -"],
  ["a failed brief is tried once a hook", "late", [
    prompt({ compactions: 1, fails: true }),
    prompt(),
  ], "brief brief"],
  ["a subagent gets the traps, once", "usual", [subagent("a"), subagent("a")], "traps -"],
  ["each subagent without an id gets them", "usual", [subagent(), subagent()], "traps traps"],
];

for (const [name, rules, hooks, expected] of TABLE) {
  Deno.test(name, () => {
    let state = { shown: [] };
    let at = 1;
    const apply = (event) => {
      const step = nextDelivery(Object.freeze(state), event, RULES[rules]);
      state = step.state;
      return step;
    };
    const outcomes = hooks.map(({ event, after = 10_000, compactions, fails, ...input }) => {
      const hook = { event, input: { session: "s", ...input }, at: at += after };
      const give = ({ due, onDuplicate }) => {
        if (due) apply(fails ? { type: "brief-failed" } : { type: "briefed", at });
        return due ?? (onDuplicate === "skip" ? onDuplicate : []);
      };
      const first = give(apply({ type: "hook", ...hook }));
      const second = compactions
        ? give(apply({ type: "compactions", count: compactions, ...hook }))
        : [];
      return [first, second].flat().join("+") || "-";
    });
    assert.equal(outcomes.join(" "), expected);
  });
}

Deno.test("a lost brief takes all that was shown with it", () => {
  const shown = nextDelivery(
    { shown: ["a"] },
    { type: "shown", keys: ["b"], beforeEdit: true },
    RULES.usual,
  );
  assert.deepEqual(shown.state, { shown: ["a", "b"], beforeEdit: ["b"] });
  const hook = { type: "hook", event: "session-start", input: { source: "compact" }, at: 1 };
  const { state } = nextDelivery(shown.state, hook, RULES.usual);
  assert.deepEqual([state.shown, state.beforeEdit], [[], []]);
});
