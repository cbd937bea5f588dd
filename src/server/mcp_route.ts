/**
 * The `/mcp` route. Each request gets a fresh MCP server, with the permissions of the request's own
 * token. The only state is which sessions are open, and which clients have had which brief.
 */
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Context } from "../home/context.ts";
import type { Host } from "../hosts/host.ts";
import { normaliseParams } from "../mcp/arguments.ts";
import { clientNameIn, type Connection, createServer, hostForClient } from "../mcp/server.ts";
import type { Environment } from "../system/environment.ts";
import { randomId, sha256Hex } from "../system/hash.ts";
import { asFields } from "../system/json.ts";
import { MINUTE } from "../system/time.ts";
import { LruMap } from "./lru_map.ts";

const SESSION_HEADER = "mcp-session-id";
const MAX_CACHE_ENTRIES = 10_000;
/** For a client without a session, a call after this long a pause starts a new conversation. */
const CONVERSATION_GAP_MS = 30 * MINUTE;
const SESSION_NOT_FOUND = -32001;

type McpRoute = (
  request: Request,
  body: unknown,
  openContext: () => Promise<Context>,
) => Promise<Response>;

/** Returns a JSON-RPC error response for a request that could not be handled. */
export function rpcErrorResponse(status: number, code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}

export function createMcpRoute({ now }: Pick<Environment, "now">): McpRoute {
  const sessions = new LruMap<{ host?: Host }>(MAX_CACHE_ENTRIES);
  /** The time of the last call, keyed by a hash of the client and the project. */
  const lastCalls = new LruMap<number>(MAX_CACHE_ENTRIES);
  /** Returns one client's set of briefed keys, in which a key expires after `expiryMs` unused. */
  const briefedKeysFor = (
    clientIdentity: unknown[],
    expiryMs: number,
  ): Connection["briefedKeys"] => {
    const keyOf = (subject: string): string =>
      sha256Hex(JSON.stringify([...clientIdentity, subject]), 32);
    return {
      has(subject) {
        const last = lastCalls.get(keyOf(subject));
        return last !== undefined && now() - last < expiryMs;
      },
      add: (subject) => lastCalls.set(keyOf(subject), now()),
      delete: (subject) => lastCalls.delete(keyOf(subject)),
    };
  };
  return async (request, rawBody, openContext) => {
    const body = normaliseParams(rawBody);
    const isInitialize = asFields(body).method === "initialize";
    // MCP revision 2026-07-28 has no sessions, and requires the session header to be ignored.
    const id = !isInitialize && await isLegacyRequest(request, body) &&
      request.headers.get(SESSION_HEADER);
    const session = id ? sessions.get(id) : { host: hostForClient(clientNameIn(body)) };
    if (!session) {
      return rpcErrorResponse(404, SESSION_NOT_FOUND, "Session not found: initialize again");
    }
    if (id && request.method === "DELETE") {
      sessions.delete(id);
      return new Response(null, { status: 204 });
    }
    const briefedKeys = id ? briefedKeysFor([id], Infinity) : briefedKeysFor(
      [request.headers.get("authorization"), clientNameIn(body)],
      CONVERSATION_GAP_MS,
    );
    const connection = { ...session, briefedKeys, openContext, isHttp: true };
    const handler = createMcpHandler(({ era }) => createServer(connection, era), {
      maxSubscriptions: 0,
    });
    const response = await handler.fetch(request, { parsedBody: body });
    if (!isInitialize || !response.ok) return response;
    const newSessionId = randomId();
    sessions.set(newSessionId, session);
    const { status, headers } = response;
    return new Response(response.body, {
      status,
      headers: [...headers, [SESSION_HEADER, newSessionId]],
    });
  };
}
