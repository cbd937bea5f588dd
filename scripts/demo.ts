/** `deno task demo`: one agent's work reaches the next, replayed from recorded payloads in a throwaway home. */
import { writeAtomic } from "../src/system/files.ts";
import { toolCallInput } from "./build/mcp_input.ts";
import { ROOT, script } from "./build/project.ts";
import { LAUNCHER, withScratch } from "./build/scratch.ts";

const TRAP = {
  kind: "trap",
  title: "Totals are in cents",
  body: "Never round prices as floats: use the integer helpers.",
  severity: "critical",
};

await script(() =>
  withScratch(async ({ root, home, run, repository }) => {
    const shop = await repository("shop");
    const recorded = (name: string, folder: string): string =>
      Deno.readTextFileSync(`${ROOT}/tests/fixtures/hosts/${name}`).replaceAll(
        "/home/dev/project",
        folder,
      )
        .replaceAll("/home/dev", home).replace(
          /"timestamp":"[^"]*"/g,
          `"timestamp":"${new Date().toISOString()}"`,
        );
    const fire = (event: string, host: string, input: string): Promise<string> =>
      run(`${home}/.carryover/bin/carryover-hook`, [event, "--host", host], { input });
    const codexStarts = async (folder: string): Promise<string> =>
      JSON.parse(await fire("session-start", "codex", recorded("codex/SessionStart.json", folder)))
        .hookSpecificOutput.additionalContext;

    await run("git", ["remote", "add", "origin", "git@example.com:team/shop.git"], { cwd: shop });
    await run(LAUNCHER, "install --host claude,codex --scope global --apply --yes".split(" "));
    console.log(
      "1. Claude Code takes a request, edits a file, runs a command that fails, and saves a trap.",
    );
    const start = recorded("claude-code/SessionStart.json", shop);
    await fire("session-start", "claude", start);
    writeAtomic(
      JSON.parse(start).transcript_path,
      recorded("claude-code/transcript.edit.jsonl", shop),
    );
    await run(LAUNCHER, ["mcp"], {
      cwd: shop,
      input: toolCallInput("claude-code", "remember", TRAP),
    });
    await fire("session-end", "claude", recorded("claude-code/SessionEnd.json", shop));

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
