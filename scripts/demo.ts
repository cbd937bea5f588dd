/**
 * `deno task demo`: shows how one agent's work reaches the next agent, by replaying recorded hook
 * payloads in a temporary home folder.
 */
import { writeAtomic } from "../src/system/files.ts";
import { toolCallInput } from "./build/mcp_input.ts";
import { ROOT, runScript } from "./build/project.ts";
import { GIT_IDENTITY, LAUNCHER, withScratch } from "./build/scratch.ts";
import { BRANCH, playSession } from "./demo/session.ts";

const TRAP = {
  kind: "trap",
  title: "Totals are in cents",
  body: "Never round prices as floats: use the integer helpers.",
  severity: "critical",
};

await runScript(() =>
  withScratch(async ({ home, env, run, repository }) => {
    env.GIT_COMMITTER_DATE = "2025-01-01T12:00:00Z";
    const shop = await repository("shop");
    const recordedPayload = (name: string, folder: string): string =>
      Deno.readTextFileSync(`${ROOT}/tests/samples/${name}`).replaceAll(
        "/home/dev/project",
        folder,
      )
        .replaceAll("/home/dev", home);
    const runHook = (event: string, host: string, input: string): Promise<string> =>
      run(`${home}/.carryover/bin/carryover-hook`, [event, "--host", host], { input });
    const startCodex = async (folder: string): Promise<string> =>
      JSON.parse(
        await runHook("session-start", "codex", recordedPayload("codex/SessionStart.json", folder)),
      )
        .hookSpecificOutput.additionalContext;

    const git = (line: string): Promise<string> => run("git", line.split(" "), { cwd: shop });
    writeAtomic(`${shop}/src/cart.ts`, "// The cart.\n");
    await git("add .");
    await git(`${GIT_IDENTITY.join(" ")} commit -qm Cart`);
    await git("remote add origin git@example.com:team/shop.git");
    await git(`checkout -q -b ${BRANCH}`);
    await run(LAUNCHER, "install --host claude,codex --scope global --apply --yes".split(" "));
    console.log(
      "1. Claude Code takes a request and a correction, saves a trap, and hits its rate limit.",
    );
    const startPayload = recordedPayload("claude/SessionStart.json", shop);
    await runHook("session-start", "claude", startPayload);
    writeAtomic(JSON.parse(startPayload).transcript_path, playSession(shop));
    await run(LAUNCHER, ["mcp"], {
      cwd: shop,
      input: toolCallInput("claude-code", "remember", TRAP),
    });
    await runHook("session-end", "claude", recordedPayload("claude/SessionEnd.json", shop));

    console.log(
      `2. Codex starts in the same checkout, and is told:\n\n${await startCodex(shop)}\n`,
    );
    const otherShopBrief = await startCodex(await repository("other/shop"));
    console.log(
      `3. In an unrelated repository that is also called shop, it is told:\n\n${otherShopBrief}\n`,
    );
    const changes = await git("status --short");
    console.log(`4. The first repository has only Claude Code's own changes:\n\n${changes}`);
  })
);
