/** Access control for the HTTP server: bearer tokens, and the Host and Origin checks. */
import type { Visitor } from "../home/context.ts";
import { earlierTeamOf } from "../migrations/earlier_team.ts";
import { currentBuild } from "../system/build.ts";
import type { Environment } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { hashSecret, readTokens, visitorForToken } from "./tokens.ts";

/** Where the server listens, and whom it lets in. */
export interface AccessSettings {
  hostname: string;
  port: number;
  /** The value of `CARRYOVER_TOKEN`, which grants full access. */
  token?: string;
  /** The `--allow-host` names: accepted in the Host header besides loopback, and as an Origin. */
  allowedHosts: string[];
  /** The name of the person who runs the server. */
  serverUser?: string;
}

const isLoopback = (hostname: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/.test(hostname);

/**
 * Builds the settings from `--listen` ("7411", "0.0.0.0:7411", "[::1]:7411") and `--allow-host`.
 */
export function parseAccessSettings(
  env: Environment,
  listen: string,
  allowedHosts: string[],
): AccessSettings {
  const [, hostname, port] = /^(?:(\[[^\]]+\]|[^:]*):)?(\d{1,5})$/.exec(listen) ?? [];
  if (!port || Number(port) > 65535) {
    throw new Failure("USAGE", `Cannot read --listen "${listen}": use HOST:PORT`);
  }
  const token = env.variables.CARRYOVER_TOKEN?.trim() || undefined;
  const access = {
    hostname: hostname?.replace(/^\[|\]$/g, "") || "127.0.0.1",
    port: Number(port),
    token,
    allowedHosts,
  };
  if (isLoopback(access.hostname) || currentBuild() !== "compat") return access;
  throw new Failure(
    "REFUSED",
    "The compat build's runtime gets no security updates, so it serves on loopback only",
  );
}

/**
 * Returns the visitor with `author` as its name. A visitor who has the same name as the server's
 * own user counts as that user, and so shares that user's personal records.
 */
export function withAuthor(visitor: Visitor, author: string | undefined): Visitor {
  const isServerUser = author?.toLowerCase() === visitor.serverUser?.toLowerCase();
  return { ...visitor, author, person: isServerUser ? undefined : author };
}

/** Returns the request's bearer token, or "" if it has none. */
export function bearerToken({ headers }: Request): string {
  return /^Bearer (.+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
}

/**
 * Returns who sent the request, or undefined if its token is unknown. The token file is read for
 * every request, so changes need no restart. Only hashes are compared, so timing leaks no secret.
 */
export function authenticate(
  env: Environment,
  request: Request,
  access: AccessSettings,
): Visitor | undefined {
  const hash = hashSecret(bearerToken(request));
  const { serverUser } = access;
  if (access.token && hash === hashSecret(access.token)) return { serverUser };
  const tokens = readTokens(env) ?? [];
  const token = tokens.find((token) => token.hash === hash);
  if (!token || token.isOwn) return token && { serverUser };
  const earlierTeam = earlierTeamOf(tokens, serverUser);
  return withAuthor({ ...visitorForToken(env, token), serverUser, earlierTeam }, token.name);
}

/** Returns why the request's Host or Origin header is rejected, or undefined to accept it. */
export function hostOrOriginProblem(request: Request, access: AccessSettings): string | undefined {
  const hostnameOf = (url: string): string => attempt(() => new URL(url).hostname) ?? "";
  const isAllowedHost = (name: string): boolean =>
    isLoopback(name) || name === access.hostname || access.allowedHosts.includes(name);
  const host = hostnameOf(`http://${request.headers.get("host")}`);
  // DNS rebinding needs a host name, so a bare IP address is safe to accept.
  const isIpAddress = !isLoopback(access.hostname) && /^[\d.]+$|^\[/.test(host);
  if (!isAllowedHost(host) && !isIpAddress) {
    return "This Host is not allowed: start the server with --allow-host NAME";
  }
  const origin = request.headers.get("origin");
  // Any local program can serve a web page, so a loopback origin is not trusted by default.
  const originUrl = attempt(() => new URL(origin ?? ""));
  const isAllowedOrigin = access.allowedHosts.some((name) =>
    originUrl && [originUrl.hostname, originUrl.host].includes(name)
  );
  return origin === null || isAllowedOrigin
    ? undefined
    : "This Origin is not allowed: start the server with --allow-host NAME";
}
