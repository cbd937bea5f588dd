import manifest from "../../deno.json" with { type: "json" };

/** The release's version, stated once in `deno.json`. */
export const VERSION: string = manifest.version;
