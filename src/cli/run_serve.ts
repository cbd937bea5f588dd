/** Runs the `serve` command. On the first start it creates a token for the server's own user. */
import { authorOf } from "../projects/author.ts";
import { NO_PROJECT } from "../projects/projects.ts";
import { parseAccessSettings } from "../server/access.ts";
import { serveOnHttp } from "../server/http.ts";
import { addToken, readTokens } from "../server/tokens.ts";
import { removeOutdatedRepositories } from "../sync/git/local_repositories.ts";
import { revokePermissions } from "../system/permissions.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { type Cli, printResult } from "./command_support.ts";

const SERVER_USER_GRANT = { name: "owner", projects: "all", readOnly: false, isOwn: true } as const;
const ADD_TOKEN_COMMAND = pasteableCommand(["token", "add", { placeholder: "NAME" }]);

function newTokenLines(token: string): string[] {
  return [
    "Every request needs a token, so one was made for you. It is shown only this once:",
    "",
    `CARRYOVER_TOKEN=${token}`,
    "",
    "Set that in the environment of your own clients. An MCP client sends it in the header " +
    `"Authorization: Bearer TOKEN". For anybody else, run: ${ADD_TOKEN_COMMAND}`,
  ];
}

export async function runServe(
  cli: Cli,
  { listen, allowHost = [] }: { listen: string; allowHost?: string[] },
): Promise<void> {
  const { context, context: { env } } = cli;
  const access = parseAccessSettings(env, listen, allowHost);
  const tokens = readTokens(env);
  // Both steps may run git, so they come before the permission to run programs is revoked. The
  // second removes an earlier release's repository.
  access.serverUser = await authorOf(context, NO_PROJECT);
  await removeOutdatedRepositories(context);
  revokePermissions("run");
  await serveOnHttp(env, access, async (url) => {
    // Create the token only once the port is bound, since the token can never be shown again.
    const token = tokens || access.token ? undefined : await addToken(context, SERVER_USER_GRANT);
    const areAllRevoked = tokens?.length === 0 && !access.token;
    printResult(cli, { url, token }, () =>
      [
        `Listening on ${url} (MCP at ${url}/mcp)`,
        ...token ? newTokenLines(token) : [],
        ...areAllRevoked
          ? [`Every token has been revoked, so nobody is let in. Run: ${ADD_TOKEN_COMMAND}`]
          : [],
      ].join("\n"));
  });
}
