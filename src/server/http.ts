/** The HTTP front: `/mcp` for MCP clients, `/api` for other machines' carryover, and `/health`. */
import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Context, Visitor } from "../home/context.ts";
import { openContext } from "../hosts/open_context.ts";
import { clientNameIn, type Connection, createServer } from "../mcp/server.ts";
import { PROTOCOL } from "../remote/protocol.ts";
import { raceDeadline, within } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { codeOf, describeError, type FailureCode } from "../system/errors.ts";
import { randomId } from "../system/hash.ts";
import { asFields, parseShallow } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { decode, joinBytes } from "../system/text.ts";
import { VERSION } from "../system/version.ts";
import { type Access, objectionTo, visitorOf } from "./access.ts";
import { answerCall } from "./api.ts";

const SESSION_HEADER = "mcp-session-id";
const MOST_SESSIONS = 1000;
const SHUTDOWN_PATIENCE = 5000;
const STATUSES: Partial<Record<FailureCode, number>> = { FAILED: 500, REFUSED: 403 };

function failure(status: number, message: string, code = "REFUSED"): Response {
  const headers = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return Response.json({ protocol: PROTOCOL, error: { code, message } }, { status, headers });
}

/** The body, or undefined if it is too large. That is read on for a while, so the client hears why. */
async function readBody(request: Request): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    if ((size += chunk.length) <= LIMITS.httpBody) chunks.push(chunk);
    else if (size > 8 * LIMITS.httpBody) break;
  }
  return size > LIMITS.httpBody ? undefined : decode(joinBytes(chunks));
}

/** A server keeps its own vault, whatever mode its config names. */
async function serverContext(env: Environment, visitor: Visitor): Promise<Context> {
  const context = await openContext(env);
  return { ...context, config: { ...context.config, mode: "local" }, visitor };
}

type McpRoute = (request: Request, body: unknown, visitor: Visitor) => Promise<Response>;

function mcpRoute(env: Environment): McpRoute {
  // Requests are served statelessly. A session id only remembers who has had which brief: what a
  // request may do follows from its own token.
  const sessions = new Map<string, Pick<Connection, "client" | "greeted">>();
  return async (request, body, visitor) => {
    const session = sessions.get(request.headers.get(SESSION_HEADER) ?? "") ??
      { client: clientNameIn(body), greeted: new Set() };
    const connection = { ...session, open: () => serverContext(env, visitor), served: true };
    const handler = createMcpHandler(({ era }) => createServer(connection, era), {
      maxSubscriptions: 0,
    });
    const response = await handler.fetch(request, { parsedBody: body });
    if (asFields(body).method !== "initialize") return response;
    const id = randomId();
    sessions.set(id, session);
    for (const oldest of [...sessions.keys()].slice(0, -MOST_SESSIONS)) sessions.delete(oldest);
    const { status, headers } = response;
    return new Response(response.body, { status, headers: [...headers, [SESSION_HEADER, id]] });
  };
}

/** Serves until SIGINT or SIGTERM, and then lets the requests that are under way finish. */
export async function serveOnHttp(
  env: Environment,
  access: Access,
  ready: (url: string) => Promise<void>,
): Promise<void> {
  const mcp = mcpRoute(env);
  const handle = async (request: Request): Promise<Response> => {
    const route = new URL(request.url).pathname;
    const objection = objectionTo(request, access);
    if (objection) return failure(403, objection);
    if (route === "/health") return Response.json({ status: "ok", version: VERSION });
    const visitor = visitorOf(env, request, access);
    if (!visitor) return failure(401, "A valid bearer token is required");
    if (route !== "/mcp" && route !== "/api") {
      return failure(404, "The routes are /mcp, /api and /health", "NOT_FOUND");
    }
    if (request.method !== "POST") {
      return route === "/api"
        ? Response.json({ protocol: PROTOCOL, result: { version: VERSION } })
        : await mcp(request, undefined, visitor);
    }
    const text = await readBody(request);
    if (text === undefined) {
      return failure(413, `The body is over the limit of ${LIMITS.httpBody} bytes`);
    }
    const body = parseShallow(text);
    if (body === undefined) {
      return failure(400, "The body is not JSON, or is nested too deeply", "USAGE");
    }
    if (route === "/mcp") return await mcp(request, body, visitor);
    return Response.json({
      protocol: PROTOCOL,
      result: await answerCall(await serverContext(env, visitor), body) ?? null,
    });
  };
  const { hostname, port } = access;
  const listening = Promise.withResolvers<number>();
  const server = Deno.serve({
    hostname,
    port,
    onListen: ({ port }) => listening.resolve(port),
    onError: (error) =>
      failure(STATUSES[codeOf(error)] ?? 400, describeError(error), codeOf(error)),
  }, handle);
  const stopped = new Promise<void>((resolve) => {
    Deno.addSignalListener("SIGINT", resolve);
    if (env.platform !== "windows") Deno.addSignalListener("SIGTERM", resolve);
  });
  await ready(
    `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${await listening.promise}`,
  );
  await stopped;
  await raceDeadline(server.shutdown(), within(SHUTDOWN_PATIENCE));
}
