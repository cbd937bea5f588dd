import { VERSION } from "../../system/version.ts";

/** A hash of the source and its locked dependencies, which the bundler defines. */
declare const SOURCE_HASH: string | undefined;

/**
 * The identity of the running code. A cache that other code wrote is rebuilt, so no change to the
 * code needs a version number raised. All builds of one source have the same identity. Unbundled
 * source has only the release's version: delete `state/cache` after changing what a cache holds.
 */
export const CODE_ID: string = typeof SOURCE_HASH === "string" ? SOURCE_HASH : VERSION;
