/** Who may talk to the HTTP server. */
import type { Visitor } from "../home/context.ts";
import { earlierTeamOf } from "../migrations/earlier_team.ts";
import { currentBuild } from "../system/build.ts";
import type { Environment } from "../system/environment.ts";
import { attempt, Failure } from "../system/errors.ts";
import { hashOf, holderOf, readTokens } from "./tokens.ts";

export interface Access {
  hostname: string;
  port: number;
  /** `CARRYOVER_TOKEN`, which may do everything. */
  token?: string;
  /** Names, besides loopback's, by which clients may know the server. Pages from them are let in. */
  names: string[];
  /** The name of the person who runs the server. */
  serverUser?: string;
}

const isLoopback = (hostname: string): boolean =>
  /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/.test(hostname);

export function accessFor(env: Environment, listen: string, names: string[]): Access {
  const [, hostname, port] = /^(?:(\[[^\]]+\]|[^:]*):)?(\d{1,5})$/.exec(listen) ?? [];
  if (!port || Number(port) > 65535) {
    throw new Failure("USAGE", `Cannot read --listen "${listen}": use HOST:PORT`);
  }
  const token = env.variables.CARRYOVER_TOKEN?.trim() || undefined;
  const access = {
    hostname: hostname?.replace(/^\[|\]$/g, "") || "127.0.0.1",
    port: Number(port),
    token,
    names,
  };
  if (isLoopback(access.hostname) || currentBuild() !== "compat") return access;
  throw new Failure(
    "REFUSED",
    "The compat build's runtime gets no security updates, so it serves on loopback only",
  );
}

/** The visitor with this name. Whoever has the name of the server's own user is that person. */
export function named(visitor: Visitor, author: string | undefined): Visitor {
  const isServerUser = author?.toLowerCase() === visitor.serverUser?.toLowerCase();
  return { ...visitor, author, person: isServerUser ? undefined : author };
}

/** The token that a request brings, or none. */
export function bearerOf({ headers }: Request): string {
  return /^Bearer (.+)$/i.exec(headers.get("authorization") ?? "")?.[1] ?? "";
}

/**
 * Who a request is from, or undefined if its token is not known. Tokens are read each time, so a
 * change needs no restart. Only hashes are compared, so the time tells nothing of a secret.
 */
export function visitorOf(env: Environment, request: Request, access: Access): Visitor | undefined {
  const hash = hashOf(bearerOf(request));
  const { serverUser } = access;
  if (access.token && hash === hashOf(access.token)) return { serverUser };
  const tokens = readTokens(env) ?? [];
  const token = tokens.find((token) => token.hash === hash);
  if (!token || token.isOwn) return token && { serverUser };
  const earlierTeam = earlierTeamOf(tokens, serverUser);
  return named({ ...holderOf(env, token), serverUser, earlierTeam }, token.name);
}

/** Why a request's Host or Origin is turned away, or undefined to let it in. */
export function objectionTo(request: Request, access: Access): string | undefined {
  const nameIn = (url: string): string => attempt(() => new URL(url).hostname) ?? "";
  const isOurs = (name: string): boolean =>
    isLoopback(name) || name === access.hostname || access.names.includes(name);
  const host = nameIn(`http://${request.headers.get("host")}`);
  // A page cannot rebind a bare address to us, only a name.
  const isAddress = !isLoopback(access.hostname) && /^[\d.]+$|^\[/.test(host);
  if (!isOurs(host) && !isAddress) {
    return "This Host is not allowed: start the server with --allow-host NAME";
  }
  const origin = request.headers.get("origin");
  // Any program on this machine can serve a page, so loopback is no reason to trust one.
  const page = attempt(() => new URL(origin ?? ""));
  const isAllowed = access.names.some((name) => page && [page.hostname, page.host].includes(name));
  return origin === null || isAllowed
    ? undefined
    : "This Origin is not allowed: start the server with --allow-host NAME";
}
