/** The things that an installation is made of. They are plain data, so a receipt can hold them. */

export type Channel = "hooks" | "mcp" | "rules" | "skills" | "extension" | "brief";

/** `json` is for hosts that reject comments; both are edited in the same way. */
export type Format = "json" | "jsonc" | "toml" | "yaml";

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export type TemplateName =
  | "rule"
  | "skill"
  | "memory-extension"
  | "opencode-plugin"
  | "cline-plugin"
  | "amp-plugin"
  | "pi-plugin"
  | "openclaw-plugin"
  | "hook-script"
  | "sdk-snippet"
  | "cloud-note";

/** Text is named here and rendered by the installer, which keeps templates out of every hook. */
export type Content =
  | { json: Json }
  | { template: TemplateName; frontMatter?: string; values?: Record<string, string> };

/** A place inside a config file that others also write. */
export interface Slot {
  path: string;
  format: Format;
  at: string[];
  value: Json;
}

export type Artifact =
  & { channel: Channel }
  & (
    /** A file that is wholly ours. */
    | { type: "file"; path: string; content: Content; executable?: boolean }
    /** The rule, between markers in a Markdown file. */
    | { type: "block"; path: string }
    /** The value of a key that is ours. */
    | ({ type: "entry" } & Slot)
    /**
     * An item of a list. With `within`, it sits in that key's list inside a group of its own. Where
     * one list holds several of ours, the key `toldBy` tells them apart. Where it holds two groups of
     * ours, `secondGroup` is the matcher of the second, and any other group counts as the first.
     */
    | ({
      type: "item";
      within?: string;
      group?: Record<string, Json>;
      toldBy?: string;
      secondGroup?: string;
    } & Slot)
    /** A key that the file needs, set only if it is absent. */
    | ({ type: "default" } & Slot)
    /** A folder that gets one folder for each skill. */
    | { type: "skills"; path: string }
    /** Something that the host lacks, with text to paste if there is another way. */
    | { type: "skip"; reason: string; paste?: Content }
  );
