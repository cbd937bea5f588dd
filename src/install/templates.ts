/** Renders the templates of the installed rules, skills, plugins and bridge scripts. */
import hookGitBash from "../../hooks/carryover-hook.git-bash.sh" with { type: "text" };
import hookPs1 from "../../hooks/carryover-hook.ps1" with { type: "text" };
import hookSh from "../../hooks/carryover-hook.sh" with { type: "text" };
import ampPlugin from "../../hooks/plugins/amp.js" with { type: "text" };
import pluginBridge from "../../hooks/plugins/bridge.js" with { type: "text" };
import clinePlugin from "../../hooks/plugins/cline.js" with { type: "text" };
import openclawPlugin from "../../hooks/plugins/openclaw.js" with { type: "text" };
import opencodePlugin from "../../hooks/plugins/opencode.js" with { type: "text" };
import piPlugin from "../../hooks/plugins/pi.js" with { type: "text" };
import cite from "../../templates/blocks/cite.md" with { type: "text" };
import kinds from "../../templates/blocks/kinds.md" with { type: "text" };
import tools from "../../templates/blocks/tools.md" with { type: "text" };
import when from "../../templates/blocks/when.md" with { type: "text" };
import cloudNote from "../../templates/cloud-note.md" with { type: "text" };
import memoryExtension from "../../templates/memory-extension.md" with { type: "text" };
import rule from "../../templates/rule.md" with { type: "text" };
import sdkSnippet from "../../templates/sdk-snippet.txt" with { type: "text" };
import memorySkill from "../../templates/skills/carryover-memory.md" with { type: "text" };
import sessionsSkill from "../../templates/skills/carryover-sessions.md" with { type: "text" };
import type { FileContent, TemplateName } from "../hosts/shared/install/artifact.ts";
import { bridgePath, posixBridgePath } from "../hosts/shared/install/hook_registration.ts";
import { prefilterTemplateValues } from "../events/prefilter/hosts.ts";
import type { Site } from "../hosts/host.ts";
import type { Environment } from "../system/environment.ts";
import { powerShellString, shellWord } from "../system/quoting.ts";
import { fillTemplate } from "../system/text.ts";
import { VERSION } from "../system/version.ts";

/** The values that templates need from the caller: the MCP tools, and paths on this machine. */
export interface TemplateValues {
  tools: readonly { name: string; description: string }[];
  executable: string;
  /** The vault and skills folders to name in the text. The defaults start with `~`. */
  memoryDir?: string;
  skillsRoot?: string;
}

export const GENERATED_BY_MARKER = `generated-by: carryover@${VERSION}`;
const RECORD_PATH_TEMPLATE = "{{memoryDir}}/projects/<project id>/records/<kind>/<slug>.md";

const SKILL_TEXTS: Record<string, string> = {
  "carryover-memory": memorySkill,
  "carryover-sessions": sessionsSkill,
};
export const SKILL_NAMES: readonly string[] = Object.keys(SKILL_TEXTS);

function renderInstructions(template: string, templateValues: TemplateValues): string {
  const { memoryDir = "~/.carryover/vault", skillsRoot = "~/.agents/skills" } = templateValues;
  const toolList = templateValues.tools.map(({ name, description }) =>
    `- \`${name}\`: ${description.split(/(?<=\.) /)[0]}`
  );
  const blocks = Object.entries({ kinds, cite, tools, when }).map((
    [name, text],
  ) => [name, text.trim()]);
  return fillTemplate(fillTemplate(template, Object.fromEntries(blocks)), {
    list: toolList.join("\n"),
    toolNames: templateValues.tools.map(({ name }) => `\`${name}\``).join(", "),
    readPath: fillTemplate(RECORD_PATH_TEMPLATE, { memoryDir }),
    memoryDir,
    skillsRoot,
    version: VERSION,
  });
}

/** Renders a plugin as a single file, by inlining `bridge.js` in place of its import. */
function renderPlugin(
  source: string,
  { env, local }: Pick<Site, "env" | "local">,
  host = "",
): string {
  const sharedCode = pluginBridge.replace(/^export (?:\{.*\n\n)?/gm, "")
    .replace('"{{home}}"', () => JSON.stringify(local ? "" : env.carryoverHome));
  const inlined = source.replace(/^import .* from "\.\/bridge\.js";\n/m, () => sharedCode);
  return `// ${GENERATED_BY_MARKER}\n${fillTemplate(inlined, { host })}`;
}

const DOCUMENTS: Partial<Record<TemplateName, string>> = {
  "rule": rule,
  "memory-extension": memoryExtension,
};
const PLUGINS: Partial<Record<TemplateName, string>> = {
  "opencode-plugin": opencodePlugin,
  "cline-plugin": clinePlugin,
  "amp-plugin": ampPlugin,
  "pi-plugin": piPlugin,
  "openclaw-plugin": openclawPlugin,
};

/**
 * Renders an artifact's content. Set `addsMarker` to false for a Markdown block, whose start and
 * end markers already show that carryover wrote the text.
 */
export function renderContent(
  content: FileContent,
  site: Pick<Site, "env" | "local" | "server">,
  templateValues: TemplateValues,
  addsMarker = true,
): string {
  if ("json" in content) return `${JSON.stringify(content.json, null, 2)}\n`;
  const { template, frontMatter, values = {} } = content;
  const source = PLUGINS[template];
  if (source) return renderPlugin(source, site, values.host);
  if (template === "cloud-note") return cloudNote;
  if (template === "sdk-snippet") {
    return fillTemplate(sdkSnippet, { command: JSON.stringify(site.server.command) });
  }
  if (template === "hook-script") {
    return `${
      site.env.platform === "windows" ? "" : "#!/bin/sh\n"
    }# ${GENERATED_BY_MARKER}\n${values.command}\n`;
  }
  const text = renderInstructions(
    DOCUMENTS[template] ?? SKILL_TEXTS[values.name ?? ""] ?? memorySkill,
    templateValues,
  );
  return (frontMatter ? `---\n${frontMatter}\n---\n` : "") + text +
    (addsMarker ? `\n<!-- ${GENERATED_BY_MARKER} -->\n` : "");
}

/** Renders a script from `hooks/`, replacing its quoted placeholders with this machine's paths. */
export function renderScript(
  source: string,
  env: Environment,
  executable: string,
  quote = shellWord,
): string {
  const values: Record<string, string> = { home: env.carryoverHome, executable };
  return fillTemplate(source, { stamp: GENERATED_BY_MARKER })
    .replace(/'\{\{(home|executable)\}\}'/g, (_, name: string) => quote(values[name] ?? ""));
}

/** Renders the bridge that belongs at `path`, which is one of `bridgePaths`. */
export function renderBridge(env: Environment, executable: string, path = bridgePath(env)): string {
  if (env.platform !== "windows") {
    return renderScript(fillTemplate(hookSh, prefilterTemplateValues()), env, executable);
  }
  if (path === posixBridgePath(env)) return renderScript(hookGitBash, env, executable);
  const source = fillTemplate(hookPs1, { encodedExecutable: encodeURI(executable) });
  return renderScript(source, env, executable, powerShellString);
}
