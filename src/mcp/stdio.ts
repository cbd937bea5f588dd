/** The MCP server's stdio transport. Stdout carries protocol messages and nothing else. */
import {
  INVALID_REQUEST,
  isJSONRPCRequest,
  type JSONRPCMessage,
  PARSE_ERROR,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { markHostRunning } from "../hosts/shared/caller/running_hosts.ts";
import { openContext } from "../hosts/open_context.ts";
import { deadlineIn, raceDeadline } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { attempt, describeError } from "../system/errors.ts";
import { writeAll } from "../system/files.ts";
import { asFields, isFields, parseJsonWithDepthLimit } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { inputLines, writeError } from "../system/stdio.ts";
import { encode } from "../system/text.ts";
import { normaliseParams } from "./arguments.ts";
import { startBackgroundSync } from "./background_sync.ts";
import { clientNameIn, type Connection, createServer, hostForClient } from "./server.ts";

/** How long calls in progress may take after the host has closed stdin. */
const SHUTDOWN_GRACE_MS = 5000;

function logError(error: unknown): void {
  attempt(() => writeError(`carryover: ${describeError(error)}\n`));
}

/** Whether this server was started by the plugin, in a host that also has an installed server. */
async function isRedundantPluginServer(env: Environment): Promise<boolean> {
  const host = env.variables.CARRYOVER_PLUGIN;
  if (!host) return false;
  try {
    return await (await import("../install/plugin.ts")).startPlugin(await openContext(env), host);
  } catch (error) {
    // Duplicate tools are better than no tools.
    logError(error);
    return false;
  }
}

/**
 * Serves until the host closes stdin. It uses a custom transport, because the SDK's would drop the
 * calls that are still in progress at that moment.
 */
export async function serveOnStdio(env: Environment): Promise<void> {
  const sync = startBackgroundSync(() => openContext(env));
  const connection: Connection = {
    openContext: () => sync.ready.then(() => openContext(env)),
    afterWrite: sync.afterWrite,
    isHttp: false,
    isRedundant: await isRedundantPluginServer(env),
    briefedKeys: new Set(),
  };
  const pendingIds = new Set<unknown>();
  let client: string | undefined;
  let onAllAnswered = (): void => {};
  const send = (message: object): Promise<void> => {
    try {
      writeAll(Deno.stdout, encode(`${JSON.stringify(message)}\n`));
    } catch {
      Deno.exit(0);
    }
    if (!("method" in message)) pendingIds.delete(asFields(message).id);
    if (pendingIds.size === 0) onAllAnswered();
    return Promise.resolve();
  };
  const sendError = (id: unknown, code: number, problem: string): Promise<void> =>
    send({ jsonrpc: "2.0", id, error: { code, message: `The message is ${problem}` } });
  const transport: Transport = {
    start: () => Promise.resolve(),
    close: () => Promise.resolve(),
    send,
  };
  serveStdio(({ era }) => createServer(connection, era), {
    transport,
    onerror: logError,
  });
  for await (const line of inputLines(LIMITS.stdin)) {
    if (line?.trim() === "") continue;
    const message = line && normaliseParams(parseJsonWithDepthLimit(line));
    if (!isFields(message)) {
      const problem = line
        ? "not a JSON object, or nested too deeply"
        : `over the limit of ${LIMITS.stdin} bytes`;
      await sendError(null, line && message !== undefined ? INVALID_REQUEST : PARSE_ERROR, problem);
      continue;
    }
    // The SDK would silently drop an invalid request, and leave the client waiting.
    if ("id" in message && "method" in message && !isJSONRPCRequest(message)) {
      await sendError(message.id, INVALID_REQUEST, "not a valid JSON-RPC request");
      continue;
    }
    if (!client) {
      client = clientNameIn(message);
      connection.host = hostForClient(client);
      if (client) await markHostRunning(env, client).catch(logError);
    }
    if (message.method === "notifications/cancelled") {
      pendingIds.delete(asFields(message.params).requestId);
    } else if ("id" in message && message.method && message.method !== "subscriptions/listen") {
      pendingIds.add(message.id);
    }
    transport.onmessage?.(message as JSONRPCMessage);
  }
  const deadline = deadlineIn(SHUTDOWN_GRACE_MS);
  if (pendingIds.size > 0) {
    await raceDeadline(new Promise<void>((resolve) => onAllAnswered = resolve), deadline);
  }
  await raceDeadline(sync.finish(), deadline);
}
