/**
 * Artifacts are the files and config entries that make up an installation. They are plain data, so
 * that the install receipt can store them; do not rename their fields.
 */

/** The host feature that an artifact configures. */
export type Channel = "hooks" | "mcp" | "rules" | "skills" | "extension" | "brief";

/** A config file's format. `json` is for hosts that reject comments, and is edited like `jsonc`. */
export type ConfigFormat = "json" | "jsonc" | "toml" | "yaml";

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

/**
 * The content of an installed file. A template is only named here and is rendered by the installer,
 * so that hooks never load the templates.
 */
export type FileContent =
  | { json: Json }
  | { template: TemplateName; frontMatter?: string; values?: Record<string, string> };

/** A value at a key path inside a config file that the user or other programs also edit. */
export interface ConfigSlot {
  path: string;
  format: ConfigFormat;
  /** The key path, such as `["mcpServers", "carryover"]`. */
  at: string[];
  value: Json;
}

export type Artifact =
  & { channel: Channel }
  & (
    /** A file that only carryover writes. */
    | { type: "file"; path: string; content: FileContent; executable?: boolean }
    /** Carryover's rule text, between markers in a Markdown file. */
    | { type: "block"; path: string }
    /** A key that only carryover sets. */
    | ({ type: "entry" } & ConfigSlot)
    /**
     * An item in the list at `at`. If `within` is set, the item is wrapped in an object of its own:
     * `{ ...group, [within]: [value] }`. If the list holds several of our items, `toldBy` names the
     * key whose value distinguishes them. If the list holds two of our groups, `secondGroup` is the
     * matcher of the second, and a group with any other matcher counts as the first.
     */
    | ({
      type: "item";
      within?: string;
      group?: Record<string, Json>;
      toldBy?: string;
      secondGroup?: string;
    } & ConfigSlot)
    /** A key that the file needs, set only if it is absent. */
    | ({ type: "default" } & ConfigSlot)
    /** A folder into which each skill is installed as a subfolder. */
    | { type: "skills"; path: string }
    /**
     * A channel that cannot be installed. `paste` is text that the user can add by hand instead.
     */
    | { type: "skip"; reason: string; paste?: FileContent }
  );
