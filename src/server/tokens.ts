/** The access tokens of this machine's server. Only their hashes are stored. */
import { bytesToHex } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { type Context, type Visitor, withNamedLock } from "../home/context.ts";
import { statePath } from "../home/state.ts";
import { storedProject } from "../projects/projects.ts";
import type { Environment } from "../system/environment.ts";
import { Failure } from "../system/errors.ts";
import { readText, writeAtomic } from "../system/files.ts";
import { sha256Hex } from "../system/hash.ts";
import { parseJson } from "../system/json.ts";
import { pasteableCommand } from "../system/quoting.ts";
import { isoTime } from "../system/time.ts";

const TOKEN_SCHEMA = z.object({
  name: z.string(),
  hash: z.string().check(z.regex(/^[0-9a-f]{64}$/)),
  projects: z.union([z.literal("all"), z.array(z.string())]),
  readOnly: z.boolean(),
  created: z.string(),
  isOwn: z.optional(z.boolean()),
  keepsPersonal: z.optional(z.boolean()),
});
const FILE_SCHEMA = z.object({ tokens: z.array(TOKEN_SCHEMA) });

export interface Token {
  name: string;
  /** The SHA-256 of the secret. The secret is long and random, so the hash does not reveal it. */
  hash: string;
  projects: "all" | string[];
  readOnly: boolean;
  created: string;
  /**
   * Set on the token that `serve` creates for the user who runs the server. A call with this token
   * acts as that user, and `access.ts` does not use the token's name as the author.
   */
  isOwn?: boolean;
  /**
   * Set if the holder has never been sent other people's personal records, which is true of every
   * new token. Tokens from earlier releases lack the field: see `migrations/earlier_team.ts`.
   */
  keepsPersonal?: boolean;
}

export const hashSecret = (secret: string): string => sha256Hex(secret, 64);

/**
 * Returns the tokens, or undefined if none was ever created. Throws if the file is damaged, so that
 * damage never grants access.
 */
export function readTokens(env: Environment): Token[] | undefined {
  const path = statePath(env, "tokens");
  const text = readText(path);
  if (text === undefined) return undefined;
  const { data } = z.safeParse(FILE_SCHEMA, parseJson(text));
  if (data) return data.tokens;
  throw new Failure(
    "FAILED",
    `"${path}" is damaged: restore it, or delete it and add the tokens anew`,
  );
}

function changeTokens(context: Context, change: (tokens: Token[]) => Token[]): Promise<void> {
  return withNamedLock(context, "tokens", () => {
    const text = JSON.stringify({ tokens: change(readTokens(context.env) ?? []) }, null, 2);
    writeAtomic(statePath(context.env, "tokens"), `${text}\n`, { durable: true });
  });
}

const hasName = ({ name }: Token, otherName: string): boolean =>
  name.toLowerCase() === otherName.toLowerCase();

/** Creates a token and returns its secret, which cannot be recovered later. */
export async function addToken(
  context: Context,
  grant: Pick<Token, "name" | "projects" | "readOnly" | "isOwn">,
): Promise<string> {
  const secret = `carryover_${bytesToHex(crypto.getRandomValues(new Uint8Array(24)))}`;
  await changeTokens(context, (tokens) => {
    const existing = tokens.find((token) => hasName(token, grant.name));
    if (existing) {
      const revokeCommand = pasteableCommand(["token", "revoke", existing.name]);
      throw new Failure(
        "REFUSED",
        `${existing.name} has a token. To replace it, first run: ${revokeCommand}`,
      );
    }
    const created = isoTime(context.env.now());
    return [...tokens, { ...grant, hash: hashSecret(secret), created, keepsPersonal: true }];
  });
  return secret;
}

export function revokeToken(context: Context, name: string): Promise<void> {
  return changeTokens(context, (tokens) => {
    const remaining = tokens.filter((token) => !hasName(token, name));
    if (remaining.length < tokens.length) return remaining;
    throw new Failure("NOT_FOUND", `No token is named "${name}": see carryover token list`);
  });
}

/** Returns the token's current rights. A project that was merged into another maps to that one. */
export function visitorForToken(env: Environment, { name, projects, readOnly }: Token): Visitor {
  const ids = projects === "all"
    ? undefined
    : projects.map((id) => storedProject(env, id)?.id ?? id);
  return { author: name, projects: ids && [...new Set(ids)], readOnly };
}
