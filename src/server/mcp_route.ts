/**
 * `/mcp`. Requests are served statelessly, and what one may do follows from its own token. All that
 * is remembered is which sessions are open, and who has had which brief.
 */
import { createMcpHandler, isLegacyRequest } from "@modelcontextprotocol/server";
import type { Context } from "../home/context.ts";
import type { Host } from "../hosts/host.ts";
import { withReadableParams } from "../mcp/arguments.ts";
import { clientNameIn, type Connection, createServer, hostNamed } from "../mcp/server.ts";
import type { Environment } from "../system/environment.ts";
import { digest, randomId } from "../system/hash.ts";
import { asFields } from "../system/json.ts";
import { MINUTE } from "../system/time.ts";
import { RecentMap } from "./recent_map.ts";

const SESSION_HEADER = "mcp-session-id";
const MOST_REMEMBERED = 10_000;
/** Without sessions, a client that calls after this long a pause is taken for a new conversation. */
const CONVERSATION_GAP = 30 * MINUTE;
const SESSION_NOT_FOUND = -32001;

type McpRoute = (
  request: Request,
  body: unknown,
  open: () => Promise<Context>,
) => Promise<Response>;

/** A JSON-RPC error for a request that was not handled. */
export function rpcFailure(status: number, code: number, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}

export function mcpRoute({ now }: Pick<Environment, "now">): McpRoute {
  const sessions = new RecentMap<{ host?: Host }>(MOST_REMEMBERED);
  /** The time of the last call, by a digest of who called about which project. */
  const lastCalls = new RecentMap<number>(MOST_REMEMBERED);
  const greetings = (asker: unknown[], gap: number): Connection["greeted"] => {
    const keyOf = (subject: string): string => digest(JSON.stringify([...asker, subject]), 32);
    return {
      has(subject) {
        const last = lastCalls.get(keyOf(subject));
        return last !== undefined && now() - last < gap;
      },
      add: (subject) => lastCalls.set(keyOf(subject), now()),
      delete: (subject) => lastCalls.delete(keyOf(subject)),
    };
  };
  return async (request, given, open) => {
    const body = withReadableParams(given);
    const opens = asFields(body).method === "initialize";
    // Revision 2026-07-28 has no sessions, and has the header ignored.
    const id = !opens && await isLegacyRequest(request, body) &&
      request.headers.get(SESSION_HEADER);
    const session = id ? sessions.get(id) : { host: hostNamed(clientNameIn(body)) };
    if (!session) return rpcFailure(404, SESSION_NOT_FOUND, "Session not found: initialize again");
    if (id && request.method === "DELETE") {
      sessions.delete(id);
      return new Response(null, { status: 204 });
    }
    const greeted = id
      ? greetings([id], Infinity)
      : greetings([request.headers.get("authorization"), clientNameIn(body)], CONVERSATION_GAP);
    const connection = { ...session, greeted, open, served: true };
    const handler = createMcpHandler(({ era }) => createServer(connection, era), {
      maxSubscriptions: 0,
    });
    const response = await handler.fetch(request, { parsedBody: body });
    if (!opens || !response.ok) return response;
    const opened = randomId();
    sessions.set(opened, session);
    const { status, headers } = response;
    return new Response(response.body, { status, headers: [...headers, [SESSION_HEADER, opened]] });
  };
}
