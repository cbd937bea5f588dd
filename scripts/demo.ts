/** `deno task demo`: one agent's work reaches the next, replayed from recorded payloads in a throwaway home. */
import { writeAtomic } from "../src/system/files.ts";
import { toolCallInput } from "./build/mcp_input.ts";
import { ROOT, script } from "./build/project.ts";
import { IDENTITY, LAUNCHER, withScratch } from "./build/scratch.ts";
import { BRANCH, playSession } from "./demo/session.ts";

const TRAP = {
  kind: "trap",
  title: "Totals are in cents",
  body: "Never round prices as floats: use the integer helpers.",
  severity: "critical",
};

await script(() =>
  withScratch(async ({ home, env, run, repository }) => {
    env.GIT_COMMITTER_DATE = "2025-01-01T12:00:00Z";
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

    const git = (line: string): Promise<string> => run("git", line.split(" "), { cwd: shop });
    writeAtomic(`${shop}/src/cart.ts`, "// The cart.\n");
    await git("add .");
    await git(`${IDENTITY.join(" ")} commit -qm Cart`);
    await git("remote add origin git@example.com:team/shop.git");
    await git(`checkout -q -b ${BRANCH}`);
    await run(LAUNCHER, "install --host claude,codex --scope global --apply --yes".split(" "));
    console.log(
      "1. Claude Code takes a request and a correction, saves a trap, and hits its rate limit.",
    );
    const start = recorded("claude/SessionStart.json", shop);
    await fire("session-start", "claude", start);
    writeAtomic(JSON.parse(start).transcript_path, playSession(shop));
    await run(LAUNCHER, ["mcp"], {
      cwd: shop,
      input: toolCallInput("claude-code", "remember", TRAP),
    });
    await fire("session-end", "claude", recorded("claude/SessionEnd.json", shop));

    console.log(
      `2. Codex starts in the same checkout, and is told:\n\n${await codexStarts(shop)}\n`,
    );
    const namesake = await codexStarts(await repository("other/shop"));
    console.log(
      `3. In an unrelated repository that is also called shop, it is told:\n\n${namesake}\n`,
    );
    const changes = await git("status --short");
    console.log(`4. The first repository has only Claude Code's own changes:\n\n${changes}`);
  })
);
