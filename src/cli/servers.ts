/** Defines the two server commands: `mcp` (on stdio) and `serve` (on HTTP). */
import { addCommand, collectValues, type RegisterCommands } from "./command_support.ts";

export const registerServers: RegisterCommands = (program, cli) => {
  const { env } = cli.context;
  program.command("mcp").description("the MCP server on standard input and output")
    .allowUnknownOption()
    .action(async () => await (await import("../mcp/stdio.ts")).serveOnStdio(env));

  addCommand(program, "serve", "serve this vault over HTTP, to MCP clients and other machines")
    .option(
      "--listen <host:port>",
      "where to listen; every request needs a token",
      "127.0.0.1:7411",
    )
    .option(
      "--allow-host <name>",
      "a name by which clients reach it, or from which a web page may call it; repeatable",
      collectValues,
    )
    .action(async (options) => await (await import("./run_serve.ts")).runServe(cli, options));
};
