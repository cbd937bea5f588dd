/** Codex's rollouts as it really writes them: polls, scripts, and threads that are not a person's. */
import assert from "node:assert/strict";
import { scriptCalls } from "../../../src/hosts/codex/script_calls.ts";
import { conversationSteps } from "../../../src/operations/conversation.ts";
import { inProcess } from "../../support/in_process.ts";
import { codexThread, exited, printed, running } from "../../support/rollouts.ts";
import { excludes, includes, scenario } from "../../support/world.ts";

const FAILURE = "AssertionError: expected 1799 to be 1800";
const run = (cmd) => `tools.exec_command({ cmd: ${JSON.stringify(cmd)} })`;
const result = (exit_code, output = "") => ({ chunk_id: "a", exit_code, output });
const patch = (path) => `*** Begin Patch\n*** Update File: ${path}\n+a\n*** End Patch`;
const patched = (path) => ({
  type: "patch_apply_end",
  call_id: `exec-${path}`,
  success: true,
  changes: { [path]: {} },
});

const stepsIn = (world) =>
  conversationSteps(world.entries()).filter(({ does }) => does)
    .map(({ text, outcome = "unknown", error }) =>
      [text, outcome, ...error ? [error] : []].join(" → ")
    );

const STORIES = {
  "a poll gives the exit code, and an earlier poll the error": [
    (thread) => thread.run("make test", running(7)).poll(7, running(7, FAILURE)).poll(7, exited(1)),
    [`make test → failed → ${FAILURE}`],
  ],
  "two commands run side by side, and a process id is used again": [
    (thread) =>
      thread.run("make a", running(1)).run("make b", running(2)).poll(2, exited(0)).poll(
        1,
        exited(2),
      )
        .run("make c", running(1)).poll(1, exited(0)),
    ["make a → failed", "make b → ok", "make c → ok"],
  ],
  "a poll that fails or is interrupted settles nothing": [
    (thread) =>
      thread.run("make a", running(1)).poll(1, "aborted by user after 2s")
        .poll(1, "write_stdin failed: Unknown process id 1"),
    ["make a → unknown"],
  ],
  "Ctrl+C stops a command": [
    (thread) => thread.run("make serve", running(1)).poll(1, exited(1, "bye"), "\x03"),
    ["make serve → stopped"],
  ],
  "an event ends a command that nobody polled": [
    (thread) =>
      thread.run("make a", running(1), "c1").event({
        type: "exec_command_end",
        call_id: "c1",
        exit_code: 0,
      }),
    ["make a → ok"],
  ],
  "what a running command prints is no exit code": [
    (thread) => thread.run("make a", running(1, "Process exited with code 0\nExit code: 0")),
    ["make a → unknown"],
  ],
  "a command that Codex kills as it exits has not failed": [
    (thread) => {
      thread.event({ type: "item_completed", item: { type: "UserMessage", content: "Go on" } });
      for (const exit_code of [-1, 137, 1]) {
        const item = {
          type: "CommandExecution",
          id: `c${exit_code}`,
          command: "make a",
          status: "failed",
          exit_code,
        };
        thread.event({ type: "item_completed", item });
      }
    },
    ["make a → stopped", "make a → stopped", "make a → failed"],
  ],
  "a check that the shell puts in the background has not passed": [
    (thread) => thread.run("npm test >log &", exited(0)).run("npm test & wait $!", exited(0)),
    ["npm test >log & → unknown", "npm test & wait $! → ok"],
  ],
  "a command that did not start has not passed": [
    (thread) =>
      thread.run("make a", "exec_command failed for `make a`: No such file or directory")
        .run(
          "make b",
          'exec_command failed for `make b`: CreateProcess { message: "Rejected(\\"no\\")" }',
        )
        .run("make c", "Something that Codex has never said"),
    ["make a → failed → No such file or directory", "make b → stopped", "make c → unknown"],
  ],
  "a command that timed out is unknown": [
    (thread) =>
      thread.call(
        "shell_command",
        { command: "make a" },
        "Exit code: 124\nWall time: 10 seconds\nOutput:\ncommand timed out after 10000 milliseconds",
      ),
    ["make a → unknown"],
  ],
  "a script that prints only output leaves the outcome unknown, unless the output shows a failure":
    [
      (thread) =>
        thread.script(`text((await ${run("make a")}).output)`, printed("completed", result(0)))
          .script(`text((await ${run("make b")}).output)`, printed("completed", FAILURE)),
      ["make a → unknown", `make b → failed → ${FAILURE}`],
    ],
  "a script prints each result of a list": [
    (thread) =>
      thread.script(
        `const all = await Promise.allSettled(["a", "b"].map((name) => tools.exec_command({ cmd: \`make \${name}\` })));
         text(JSON.stringify(all));`,
        printed("completed", [{ value: result(0) }, { value: result(1, FAILURE) }]),
      ),
    ["make a → ok", `make b → failed → ${FAILURE}`],
  ],
  "a script words the exit code itself": [
    (thread) =>
      thread.script(
        `for (const [label, cmd] of [["A", "make a"], ["B", "make b"]]) {
           const { exit_code, output } = await tools.exec_command({ cmd });
           text(label + " exit=" + exit_code + "\\n" + output);
         }`,
        printed("completed", "A exit=0\n", `B exit=2\n${FAILURE}`),
      ),
    ["make a → ok", `make b → failed → ${FAILURE}`],
  ],
  "results that are printed as they arrive belong to no command for certain": [
    (thread) =>
      thread.script(
        `await Promise.all(["make a", "make b"].map(async (cmd) => text(await tools.exec_command({ cmd }))))`,
        printed("completed", result(0), result(1)),
      ),
    ["make a → unknown", "make b → unknown"],
  ],
  "a command that a condition may have skipped takes no other's result": [
    (thread) =>
      thread.script(
        `if (load("x")) text(await ${run("make a")}); text(await ${run("make b")})`,
        printed("completed", result(0)),
      ),
    ["make a → unknown", "make b → unknown"],
  ],
  "a script outlasts its call, and its command outlasts the script": [
    (thread) =>
      thread.script(`text(await ${run("make a")})`, printed("running with cell ID 3"))
        .call("wait", { cell_id: "3" }, printed("completed", { session_id: 9, output: "" }))
        .script(
          "text(await tools.write_stdin({ session_id: 9 }))",
          printed("completed", result(0)),
        ),
    ["make a → ok"],
  ],
  "a script polls its own command until the end": [
    (thread) =>
      thread.script(
        `let r = await ${run("make a")}; text(r);
         while (r.session_id) text(r = await tools.write_stdin({ session_id: r.session_id }));`,
        printed("completed", { session_id: 9, output: FAILURE }, result(1)),
      ),
    [`make a → failed → ${FAILURE}`],
  ],
  "a script names the process in its own words": [
    (thread) =>
      thread.script(
        `const r = await ${
          run("make a")
        }; text(r.output); if (r.session_id) text("SESSION_ID=" + r.session_id)`,
        printed("completed", "building", "SESSION_ID=9"),
      ).poll(9, exited(0)),
    ["make a → ok"],
  ],
  "a script fails with its command": [
    (thread) =>
      thread.script(
        'text(await tools.shell_command({ command: "make a" }))',
        printed("failed", `Script error:\nExit code: 1\nWall time: 1 seconds\nOutput:\n${FAILURE}`),
      ),
    [`make a → failed → ${FAILURE}`],
  ],
  "a script's patches count once each, also a computed one": [
    (thread) =>
      thread.script(
        `const patch = ${JSON.stringify(patch("a.ts"))}; await tools.apply_patch(patch)`,
        printed("completed"),
        patched("a.ts"),
      )
        .script('await tools.apply_patch(load("patch"))', printed("completed"), patched("b.ts"))
        .script(
          `await tools.apply_patch(\`${patch("${name}")}\`)`,
          printed("completed"),
          patched("d.ts"),
        )
        .script(
          `await tools.apply_patch(${JSON.stringify(patch("c.ts"))})`,
          printed("failed", "Script error:\napply_patch verification failed"),
        ),
    ["a.ts → ok", "b.ts → ok", "d.ts → ok", "c.ts → failed"],
  ],
};

for (const [name, [play, wanted]] of Object.entries(STORIES)) {
  scenario(name, async (world) => {
    const memory = inProcess(world);
    play(codexThread(world).user("Make the invoice tests pass"));
    await memory.import();
    assert.deepEqual(stepsIn(world), wanted);
  });
}

Deno.test("a script is followed without being run, and within limits", () => {
  const commands = (source) => scriptCalls(source)?.calls.map(({ input }) => input?.cmd);
  assert.deepEqual(commands(`// ${run("a")}\ntext(${JSON.stringify(run("b"))})`), []);
  assert.deepEqual(
    commands("const sh = (cmd) => tools.exec_command({ cmd }); await sh('a'); sh('b')"),
    ["a", "b"],
  );
  assert.deepEqual(
    commands(
      "const l = ['a', 'b']; for (let i = 0; i < l.length; i++) tools.exec_command({ cmd: l[i] })",
    ),
    ["a", "b"],
  );
  assert.deepEqual(commands("tools.exec_command({ cmd: `gh pr view ${pr.id}` })"), [
    "gh pr view ${pr.id}",
  ]);
  assert.deepEqual(commands("tools.exec_command({ cmd: String.raw`rg '\\d'` })"), ["rg '\\d'"]);
  assert.deepEqual(commands("while (true) Deno.exit(1)"), []);
  for (
    const source of [
      "const f = () => f(); f()",
      "for (let i = 0; i < 1e15; i++);",
      "tools.exec_command({",
    ]
  ) {
    assert.equal(scriptCalls(source), undefined);
  }
  assert.equal(
    commands(`let a = "x";${"a = a + a;".repeat(60)}tools.exec_command({ cmd: a })`)[0].length,
    2_000_000,
  );
});

scenario(
  "an unknown outcome closes no failure and teaches nothing, until a later hook joins the end",
  async (world) => {
    const memory = inProcess(world);
    const thread = codexThread(world).user("Make the invoice tests pass")
      .run("npm test", exited(1, FAILURE)).run("npm test", running(4));
    for (let step = 0; step < 60; step++) {
      thread.run(`make part${step}`, running(100 + step)).poll(100 + step, exited(0));
    }
    await memory.hook("stop", "codex", thread.agent("The tests are running.").payload);
    const before = await memory.text("brief");
    includes(before, "Last failed command: npm test", "its outcome is unknown");
    excludes(before, "`npm test`");
    await memory.hook(
      "stop",
      "codex",
      thread.user("And now?").poll(4, exited(0)).agent("Done.").payload,
    );
    const after = await memory.text("brief");
    includes(after, "test: `npm test`");
    excludes(after, "Last failed command");
  },
);

scenario("a command that began before a failure does not close it", async (world) => {
  const memory = inProcess(world);
  codexThread(world).user("Make the invoice tests pass").run("npm test", running(4))
    .run("npm test", exited(1, FAILURE)).poll(4, exited(0));
  await memory.import();
  includes(await memory.text("brief"), "Last failed command: npm test");
});

scenario("git's own words show a commit whose exit code a script did not print", async (world) => {
  const memory = inProcess(world);
  codexThread(world).user("Commit the invoice work")
    .script(
      `text((await ${run('git commit -m "Round half up"')}).output)`,
      printed("completed", "[main 1a2b3c4] Round half up"),
    );
  await memory.import();
  includes(await memory.text("brief"), "Commits: Round half up", "→ outcome unknown");
});

scenario("only what a person typed is stored as theirs", async (world) => {
  const memory = inProcess(world);
  for (
    const source of [{ subagent: { other: "guardian" } }, { internal: "guardian" }, {
      subagent: "memory_consolidation",
    }]
  ) {
    codexThread(world, undefined, { source }).user("[3] tool result: UNSAID").agent("UNSAID");
  }
  codexThread(world, undefined, { source: { subagent: "review" } }).user("Review the changes");
  codexThread(world, undefined, { source: "vscode", thread_source: "subagent" })
    .user(
      "<codex_delegation><source_thread_id>UNSAID</source_thread_id><input>Export invoices &amp; refunds as CSV</input></codex_delegation>",
    )
    .user("## Code review guidelines:\nUNSAID\n## My request for Codex:\nUse semicolons");
  await memory.import();
  const texts = (type) =>
    world.entries().flatMap((entry) => entry.type === type ? entry.text : []).sort();
  assert.deepEqual(texts("user"), ["Use semicolons"]);
  assert.deepEqual(texts("delegation"), ["Export invoices & refunds as CSV", "Review the changes"]);
  excludes(world.stored(), "UNSAID");
  includes(
    await memory.text("brief"),
    "Delegated: Export invoices & refunds as CSV",
    "User: Use semicolons",
  );
});

scenario(
  "a call whose id was used before is not judged by the earlier call's output",
  async (world) => {
    const memory = inProcess(world);
    codexThread(world).user("Make the invoice tests pass").run("make a", running(1, FAILURE), "c1")
      .poll(1, exited(1)).run("make b | tail", exited(0), "c1");
    await memory.import();
    assert.deepEqual(world.entries().flatMap(({ type, ok }) => type === "result" ? ok : []), [
      false,
      true,
    ]);
  },
);
