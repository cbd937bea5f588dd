/**
 * The HTTP server: `/mcp` for MCP clients, `/api` for carryover on other machines, and `/health`.
 */
import { INVALID_REQUEST, PARSE_ERROR } from "@modelcontextprotocol/server";
import type { Context, Visitor } from "../home/context.ts";
import { openContext } from "../hosts/open_context.ts";
import { PROTOCOL } from "../sync/http/protocol.ts";
import { deadlineIn, raceDeadline } from "../system/deadline.ts";
import type { Environment } from "../system/environment.ts";
import { codeOf, describeError, type FailureCode } from "../system/errors.ts";
import { parseJsonWithDepthLimit } from "../system/json.ts";
import { LIMITS } from "../system/limits.ts";
import { decode, joinBytes } from "../system/text.ts";
import { VERSION } from "../system/version.ts";
import { type AccessSettings, authenticate, bearerToken, hostOrOriginProblem } from "./access.ts";
import { handleApiCall } from "./api.ts";
import { createMcpRoute, rpcErrorResponse } from "./mcp_route.ts";

const SHUTDOWN_TIMEOUT_MS = 5000;
const HTTP_STATUS_BY_CODE: Partial<Record<FailureCode, number>> = { FAILED: 500, REFUSED: 403 };

function errorResponse(status: number, message: string, code = "REFUSED"): Response {
  return Response.json({ protocol: PROTOCOL, error: { code, message } }, { status });
}

/** Returns the 401 response. By RFC 6750, it has an error code only if the request had a token. */
function unauthorizedResponse(request: Request): Response {
  const response = errorResponse(401, "A valid bearer token is required");
  const error = bearerToken(request) ? ' error="invalid_token"' : "";
  response.headers.set("www-authenticate", `Bearer${error}`);
  return response;
}

/**
 * Returns the body, or undefined if it is too large. An oversized body is still drained, up to
 * eight times the limit, so that the client gets to read the error response.
 */
async function readBody(request: Request): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    if ((size += chunk.length) <= LIMITS.httpBody) chunks.push(chunk);
    else if (size > 8 * LIMITS.httpBody) break;
  }
  return size > LIMITS.httpBody ? undefined : decode(joinBytes(chunks));
}

/** Opens a context in local mode: a server uses its own vault, whatever its config says. */
async function serverContext(env: Environment, visitor: Visitor): Promise<Context> {
  const context = await openContext(env);
  return { ...context, config: { ...context.config, mode: "local" }, visitor };
}

/** Serves until SIGINT or SIGTERM, and then lets the requests in progress finish. */
export async function serveOnHttp(
  env: Environment,
  access: AccessSettings,
  onListening: (url: string) => Promise<void>,
): Promise<void> {
  const handleMcp = createMcpRoute(env);
  const handle = async (request: Request): Promise<Response> => {
    const route = new URL(request.url).pathname;
    const headerProblem = hostOrOriginProblem(request, access);
    if (headerProblem) return errorResponse(403, headerProblem);
    if (route === "/health") return Response.json({ status: "ok", version: VERSION });
    const visitor = authenticate(env, request, access);
    if (!visitor) return unauthorizedResponse(request);
    const isMcp = route === "/mcp";
    if (!isMcp && route !== "/api") {
      return errorResponse(404, "The routes are /mcp, /api and /health", "NOT_FOUND");
    }
    const openVisitorContext = (): Promise<Context> => serverContext(env, visitor);
    if (request.method !== "POST") {
      return isMcp
        ? await handleMcp(request, undefined, openVisitorContext)
        : Response.json({ protocol: PROTOCOL, result: { version: VERSION } });
    }
    const text = await readBody(request);
    if (text === undefined) {
      const problem = `The body is over the limit of ${LIMITS.httpBody} bytes`;
      return isMcp ? rpcErrorResponse(413, INVALID_REQUEST, problem) : errorResponse(413, problem);
    }
    const body = parseJsonWithDepthLimit(text);
    if (body === undefined) {
      const problem = "The body is not JSON, or is nested too deeply";
      return isMcp
        ? rpcErrorResponse(400, PARSE_ERROR, problem)
        : errorResponse(400, problem, "USAGE");
    }
    if (isMcp) return await handleMcp(request, body, openVisitorContext);
    return Response.json({
      protocol: PROTOCOL,
      author: visitor.author,
      result: await handleApiCall(await openVisitorContext(), body) ?? null,
    });
  };
  const { hostname, port } = access;
  const listening = Promise.withResolvers<number>();
  const server = Deno.serve({
    hostname,
    port,
    onListen: ({ port }) => listening.resolve(port),
    onError: (error) =>
      errorResponse(HTTP_STATUS_BY_CODE[codeOf(error)] ?? 400, describeError(error), codeOf(error)),
  }, handle);
  const stopped = new Promise<void>((resolve) => {
    Deno.addSignalListener("SIGINT", resolve);
    if (env.platform !== "windows") Deno.addSignalListener("SIGTERM", resolve);
  });
  await onListening(
    `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${await listening.promise}`,
  );
  await stopped;
  await raceDeadline(server.shutdown(), deadlineIn(SHUTDOWN_TIMEOUT_MS));
}
