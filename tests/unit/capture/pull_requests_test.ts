/** Capture stores the address of a pull request that a call opened, and no other address. */
import assert from "node:assert/strict";
import { inProcess } from "../../support/in_process.ts";
import { codexThread, exited, printed, running } from "../../support/rollouts.ts";
import { claudeSession } from "../../support/transcripts.ts";
import { excludes, scenario } from "../../support/world.ts";

const pull = (number) => `https://github.com/acme/shop/pull/${number}`;
const GITLAB = "https://gitlab.example.com/acme/web/shop/-/merge_requests/12";
const AZURE = "https://dev.azure.com/acme/My%20Shop/_git/shop";
const GRAPHITE = "https://app.graphite.com/github/pr/acme/shop";
const PUSH_HINT = `remote: Create a pull request for 'csv' on GitHub by visiting:
remote:      https://github.com/acme/shop/pull/new/csv`;

/** Each case is a command, its output, the addresses to store, and whether the command failed. */
const COMMANDS = [
  ["gh pr create --fill", `Warning: 1 uncommitted change\n${pull(9)}\n`, [pull(9)]],
  ["git push -u origin csv && gh pr create -f | tail -1", `${PUSH_HINT}\n${pull(9)}`, [pull(9)]],
  ["gh pr edit 7 -b Old && gh pr create -f", `${pull(7)}\n${pull(9)}`, [pull(9)]],
  ["gh pr create -f && gh pr edit 7 -b Old", `${pull(9)}\n${pull(7)}`, [pull(9)]],
  ['URL=$(gh pr create -f); echo "Opened: $URL"', `Opened: ${pull(9)}`, [pull(9)]],
  ["for b in a b; do gh pr create -fH $b; done", `${pull(8)}\n${pull(9)}`, [pull(8), pull(9)]],
  ["gh pr create -f && gh pr checks", `Exit code 1\n${pull(9)}\nlint fail`, [pull(9)], true],
  ["gh -R acme/shop pr create -f", pull(9), [pull(9)]],
  ["hub pull-request -m CSV", "https://me:hunter2@github.com/acme/shop/pull/9?t=hunter2", [
    pull(9),
  ]],
  ["glab mr create --fill", `!12 Add CSV (csv)\n \x1b[0m${GITLAB}\n`, [GITLAB]],
  ["git push -o merge_request.create", `remote: View it:\nremote:   ${GITLAB}  \n`, [GITLAB]],
  ["tea pr create -t CSV", "  # #3 CSV (open)\n\nhttp://git.lan:3000/a/shop/pulls/3", [
    "http://git.lan:3000/a/shop/pulls/3",
  ]],
  ["gt submit --stack", `a: ${GRAPHITE}/4 (updated)\nb: ${GRAPHITE}/5 (created)`, [
    `${GRAPHITE}/5`,
  ]],
  [
    "az repos pr create --title CSV",
    JSON.stringify({ pullRequestId: 22, repository: { webUrl: AZURE } }, null, 2),
    [`${AZURE}/pullrequest/22`],
  ],
  [
    "gh api repos/acme/shop/pulls -f title=CSV",
    JSON.stringify({ url: "https://api.github.com/repos/acme/shop/pulls/9", html_url: pull(9) }),
    [pull(9)],
  ],
  ["git push", `${PUSH_HINT}\nremote:   ${GITLAB}`, []],
  ["gh pr view --json url -q .url", pull(7), []],
  ["gh pr edit 7 --title 'gh pr create'", pull(7), []],
  ["grep -r 'gh pr create' docs", pull(7), []],
  ["gh pr create --dry-run", `Body:\nFollows ${pull(7)}`, []],
  ["gh pr create -f", `a pull request for branch "csv" already exists:\n${pull(7)}`, [], true],
  ["gh pr create -f; gh pr view -q .url", `pull request create failed: no\n${pull(7)}`, []],
  ["gh pr create -f", "javascript://github.com/acme/shop/pull/9", []],
];

const addressesIn = (world, session) =>
  world.lines(new RegExp(`/${session.name}\\.jsonl$`))
    .flatMap(({ type, text }) => type === "pull-request" ? text : []);

scenario("a command's output gives only the pull requests that it opened", async (world) => {
  const memory = inProcess(world);
  const sessions = COMMANDS.map(([command, output, , failed]) =>
    claudeSession(world).user("Open it").tool("Bash", { command }, output, failed)
  );
  await memory.import();
  for (const [index, [command, , expected]] of COMMANDS.entries()) {
    assert.deepEqual(addressesIn(world, sessions[index]), expected, command);
  }
  excludes(world.stored(), "hunter2");
});

scenario("an MCP tool, a script and a polled command give their addresses once", async (world) => {
  const memory = inProcess(world);
  const described = (number) => JSON.stringify({ body: `After ${pull(99)}`, url: pull(number) });
  const claude = claudeSession(world).user("Open it")
    .tool("mcp__github__create_pull_request", {}, described(1))
    .tool("mcp__gitlab__create_merge_request", {}, JSON.stringify({ web_url: GITLAB }))
    .tool("mcp__github__create_pull_request", {}, `Conflicts with ${pull(2)}`, true)
    .tool("mcp__github__create_pull_request_review", {}, described(3))
    .tool("mcp__github__get_pull_request", {}, described(4));
  const codex = codexThread(world).user("Open it")
    .call("_create_pull_request", {}, `Wall time: 6 seconds\nOutput:\n${described(5)}`)
    .script(
      "text(await tools.mcp__github__create_pull_request({title: 'CSV'}))",
      printed("completed", described(6)),
    )
    .run("gh pr create -f && gh pr checks --watch", running(1, pull(7))).poll(1, exited(0, "ok"))
    .run("gh pr create -f", running(2));
  const items = codexThread(world).event({
    type: "item_completed",
    item: {
      type: "McpToolCall",
      id: "call",
      server: "codex_apps",
      tool: "github.create_pull_request",
      result: { content: [{ type: "text", text: "Done." }], structuredContent: { url: pull(9) } },
    },
  });
  await memory.import();
  codex.poll(2, exited(0, pull(8)));
  await memory.import();
  assert.deepEqual(addressesIn(world, claude), [pull(1), GITLAB]);
  assert.deepEqual(addressesIn(world, codex), [5, 6, 7, 8].map(pull));
  assert.deepEqual(addressesIn(world, items), [pull(9)]);
});

for (const setting of ["captureErrors: false", "capture: metadata"]) {
  scenario(`${setting} keeps the address out`, async (world) => {
    world.configure(`${setting}\n`);
    const memory = inProcess(world);
    claudeSession(world).user("Open it").tool("Bash", { command: "gh pr create -f" }, pull(9));
    await memory.import();
    assert.ok(world.entries().some(({ type }) => type === "result"));
    excludes(world.stored(), pull(9));
  });
}
