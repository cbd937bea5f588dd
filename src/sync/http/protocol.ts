/** The version of the protocol that clients and servers use on `/api`. */
import { Failure } from "../../system/errors.ts";

/** Raise it with any change that the other side could misread. Releases up to 0.2.0 state none. */
export const PROTOCOL = 7;

const UNSTATED_PROTOCOL = 1;
const MISMATCH = "The client and the server speak different protocol versions";

/** Throws if the other side's protocol version differs from ours, saying which side to upgrade. */
export function checkProtocol(stated: unknown, otherSide: "client" | "server"): void {
  const theirs = typeof stated === "number" ? stated : UNSTATED_PROTOCOL;
  if (theirs === PROTOCOL) return;
  const [client, server] = otherSide === "client" ? [theirs, PROTOCOL] : [PROTOCOL, theirs];
  const older = client < server ? "this machine, the client" : "the server";
  // With this error code, hooks and hybrid mode keep their writes queued.
  throw new Failure(
    "REMOTE_UNREACHABLE",
    `${MISMATCH} (${client} and ${server}): upgrade carryover on ${older}. Nothing was synced`,
  );
}

export const isProtocolMismatch = (message: string): boolean => message.startsWith(MISMATCH);
