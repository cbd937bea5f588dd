/**
 * A server of release 0.2.0 or earlier showed every record to every token holder, and its tokens
 * lack `keepsPersonal`. The personal records that those people wrote at the time stay visible to
 * all.
 */
import type { Token } from "../server/tokens.ts";

/** Returns the names on the tokens that those releases issued, except for the server's own user. */
export function earlierTeamOf(tokens: Token[], serverUser: string | undefined): string[] {
  return tokens.filter(({ keepsPersonal }) => !keepsPersonal).map(({ name }) => name)
    .filter((name) => name.toLowerCase() !== serverUser?.toLowerCase());
}
