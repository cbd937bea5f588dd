import type { Entry } from "./session.ts";

/** Starts the id of an entry that came from a hook's payload because no transcript existed yet. */
export const PROVISIONAL = "h";

export const isProvisional = ({ id }: Entry): boolean => id.startsWith(PROVISIONAL);
