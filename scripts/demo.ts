/** `deno task demo`: one agent's work reaches the next, replayed from recorded payloads in a throwaway home. */
import { writeAtomic } from "../src/system/files.ts";
import { toolMessages } from "./bench/corpus.ts";
import { toolCallInput } from "./build/mcp_input.ts";
import { ROOT, script } from "./build/project.ts";
import { LAUNCHER, withScratch } from "./build/scratch.ts";

const TRAP = {
  kind: "trap",
  title: "Totals are in cents",
  body: "Never round prices as floats: use the integer helpers.",
  severity: "critical",
};

const answer = (text: string): [string, unknown] => ["assistant", [{ type: "text", text }]];

/** An invented session, in Claude Code's format. */
function transcript(cwd: string): string {
  const messages: [string, unknown][] = [
    ["user", "Add discount codes to the cart"],
    ...toolMessages("Bash", { command: "pnpm lint 2>&1 | tail -5" }),
    ...toolMessages("Edit", { file_path: `${cwd}/src/cart.ts` }),
    answer("The cart takes a code now, and several codes add up."),
    ["user", "No, only one code per order. And don't change the checkout API"],
    ...toolMessages("Edit", { file_path: `${cwd}/src/discounts.ts` }),
    answer("Shall I go on with the tests?"),
    ["user", "yes"],
    ...toolMessages("TodoWrite", {
      todos: [
        { content: "Accept one code", status: "completed" },
        { content: "Fix the rounding", status: "in_progress" },
        { content: "Reject expired codes", status: "pending" },
      ],
    }),
    ...toolMessages(
      "Bash",
      { command: "pnpm test | tail" },
      "AssertionError: expected 1799 to be 1800",
    ),
    answer("One test fails on rounding."),
    ["user", "continue"],
  ];
  return messages.map(([role, content], index) => {
    const timestamp = new Date(Date.now() - 1000 + index).toISOString();
    const line = { type: role, uuid: `${index}`, cwd, gitBranch: "main", timestamp };
    return `${JSON.stringify({ ...line, message: { role, content } })}\n`;
  }).join("");
}

await script(() =>
  withScratch(async ({ root, home, run, repository }) => {
    const shop = await repository("shop");
    const recorded = (name: string, folder: string): string =>
      Deno.readTextFileSync(`${ROOT}/tests/samples/${name}`).replaceAll(
        "/home/dev/project",
        folder,
      )
        .replaceAll("/home/dev", home);
    const fire = (event: string, host: string, input: string): Promise<string> =>
      run(`${home}/.carryover/bin/carryover-hook`, [event, "--host", host], { input });
    const codexStarts = async (folder: string): Promise<string> =>
      JSON.parse(await fire("session-start", "codex", recorded("codex/SessionStart.json", folder)))
        .hookSpecificOutput.additionalContext;

    await run("git", ["remote", "add", "origin", "git@example.com:team/shop.git"], { cwd: shop });
    await run(LAUNCHER, "install --host claude,codex --scope global --apply --yes".split(" "));
    console.log(
      "1. Claude Code takes a request and a correction, saves a trap, and stops mid-task.",
    );
    const start = recorded("claude/SessionStart.json", shop);
    await fire("session-start", "claude", start);
    writeAtomic(
      JSON.parse(start).transcript_path,
      transcript(shop),
    );
    await run(LAUNCHER, ["mcp"], {
      cwd: shop,
      input: toolCallInput("claude-code", "remember", TRAP),
    });
    await fire("session-end", "claude", recorded("claude/SessionEnd.json", shop));

    await run("git", ["worktree", "add", "-q", `${root}/discounts`, "-b", "discounts"], {
      cwd: shop,
    });
    console.log(
      `2. Codex starts in a worktree of the same repository, and is told:\n\n${await codexStarts(
        `${root}/discounts`,
      )}\n`,
    );
    console.log(
      `3. In an unrelated repository that is also called shop, it is told:\n\n${await codexStarts(
        await repository("other/shop"),
      )}\n`,
    );
    console.log(
      `4. git status in the first repository: ${
        await run("git", ["status", "--porcelain"], { cwd: shop }) || "clean"
      }`,
    );
  })
);
