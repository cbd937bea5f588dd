import { VERSION } from "../../system/version.ts";

/** A hash of the source and its locked dependencies, which the bundler defines. */
declare const SOURCE_HASH: string | undefined;

/**
 * Identifies the running code. A cache that different code wrote is rebuilt, so a code change never
 * needs a cache version raised by hand. All builds of the same source have the same id. Unbundled
 * source uses the release's version, so delete `state/cache` after changing what a cache holds.
 */
export const CODE_ID: string = typeof SOURCE_HASH === "string" ? SOURCE_HASH : VERSION;
