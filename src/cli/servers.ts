/** Defines the two server commands: `mcp` (on stdio) and `serve` (on HTTP). */
import { addCommand, collectValues, type RegisterCommands } from "./command_support.ts";

export const registerServers: RegisterCommands = (program, cli) => {
  const { env } = cli.context;
  program.command("mcp").description(
    "run the MCP server on standard input and output; agents start this themselves",
  )
    .allowUnknownOption()
    .action(async () => await (await import("../mcp/stdio.ts")).serveOnStdio(env));

  addCommand(program, "serve", "run a server that shares this vault with a team, over HTTP")
    .option(
      "--listen <host:port>",
      "where to listen; every route but /health needs a token",
      "127.0.0.1:7411",
    )
    .option(
      "--allow-host <name>",
      "a domain name that clients use for the server, or whose web pages may call it; repeatable",
      collectValues,
    )
    .action(async (options) => await (await import("./run_serve.ts")).runServe(cli, options));
};
