/**
 * Recognises provisional entries: those captured from a hook's payload before a transcript existed.
 */
import type { Entry } from "./session.ts";

/** The prefix of a provisional entry's id. */
export const PROVISIONAL_PREFIX = "h";

export const isProvisional = ({ id }: Entry): boolean => id.startsWith(PROVISIONAL_PREFIX);
