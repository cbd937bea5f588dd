/** The `config` command: lists, gets, sets and unsets the settings in the config file. */
import { closest } from "fastest-levenshtein";
import { recordAllTranscriptSizes } from "../capture/size_marks.ts";
import {
  loadConfig,
  SETTING_KEYS,
  SETTING_RULES,
  settingNamed,
  type Settings,
  writtenSettings,
} from "../home/config.ts";
import { type Context, withNamedLock } from "../home/context.ts";
import { configPath } from "../home/layout.ts";
import type { Json } from "../hosts/shared/install/artifact.ts";
import { describeError, Failure } from "../system/errors.ts";
import { readBytes, realPath, writeAtomic } from "../system/files.ts";
import { parseJson } from "../system/json.ts";
import { writeError } from "../system/stdio.ts";
import { decode, encodeLike, isUtf8 } from "../system/text.ts";
import { sanitiseLine } from "../text/sanitise.ts";
import {
  actionArgument,
  addCommand,
  examplesHelp,
  printResult,
  printTable,
  type RegisterCommands,
} from "./command_support.ts";
import { settingsHelp } from "./settings_help.ts";

/** Returns the setting with this name, or throws a usage error that suggests the closest. */
function parseSettingKey(name = ""): keyof Settings {
  const key = settingNamed(name);
  if (key) return key;
  const suggestion = name ? ` Did you mean "${closest(name, SETTING_KEYS)}"?` : "";
  throw new Failure(
    "USAGE",
    `Unknown key "${name}".${suggestion} Keys: ${SETTING_KEYS.join(", ")}`,
  );
}

/**
 * Parses and validates a setting's value from command-line words. Valid JSON is read as JSON.
 * Otherwise a list setting gets one item per word or comma, and any other gets the plain text.
 */
function parseSettingValue(key: keyof Settings, words: string[]): Json {
  const { defaultValue, accepts, expected } = SETTING_RULES[key];
  const text = words.join(" ");
  // Split at commas, except inside braces, as in the glob `*.{js,ts}`.
  const items = words.flatMap((word) => word.split(/,(?![^{]*\})/)).map((item) => item.trim());
  const value = parseJson(text) ??
    (Array.isArray(defaultValue) && !/^\[/.test(text) ? items : text);
  if (words.length > 0 && accepts(value)) return value as Json;
  throw new Failure("USAGE", `Invalid ${key} "${text}": use ${expected}`);
}

/**
 * Sets `key` in the config file, or removes it if `value` is undefined. If the file has the setting
 * more than once, under different spellings, only the first is kept.
 */
async function writeSetting(context: Context, key: string, value: Json | undefined): Promise<void> {
  const { openConfigEditor } = await import("../install/formats/config_editor.ts");
  const { parseYamlMap } = await import("../text/yaml.ts");
  const path = realPath(configPath(context.env));
  await withNamedLock(context, "config", () => {
    try {
      const bytes = readBytes(path) ?? new Uint8Array();
      if (!isUtf8(bytes)) throw new Failure("REFUSED", "it is not UTF-8: save it in that encoding");
      const text = decode(bytes);
      const config = openConfigEditor(text, "yaml");
      const [keyPath = key.split("."), ...duplicates] = writtenSettings(parseYamlMap(text))
        .map(([keys]) => keys).filter((keys) => settingNamed(keys.join(".")) === key);
      for (const duplicate of duplicates) config.remove(duplicate);
      if (value === undefined) config.remove(keyPath);
      else config.set(keyPath, value);
      writeAtomic(path, encodeLike(bytes, config.text()), { durable: true });
    } catch (error) {
      throw new Failure("FAILED", `Cannot change ${path}: ${describeError(error)}`);
    }
  });
  // Reloading records the change in the capture history, before a further edit can hide it.
  const { history } = await loadConfig(context.env, false);
  if (history.changed !== context.config.history.changed) recordAllTranscriptSizes(context.env);
}

/** Returns a warning if these settings send every project to the server, not just chosen ones. */
function serverNotice({ mode, url, hybridProjects }: Settings): string | undefined {
  if (mode === "local" || !url || (mode === "hybrid" && hybridProjects.length > 0)) {
    return undefined;
  }
  const advice = mode === "hybrid" ? " To choose projects, set hybridProjects." : "";
  return `The memory of every project that the token allows now goes to ${url}.${advice}`;
}

const formatValue = (value: unknown): string =>
  typeof value === "object" ? JSON.stringify(value) : String(value ?? "");

export const registerConfig: RegisterCommands = (program, cli) => {
  const { context } = cli;
  addCommand(program, "config", "show or change settings")
    .addArgument(actionArgument("list", "get", "set", "unset"))
    .argument("[key]", "one of the keys below")
    .argument("[value...]", "with set, the new value, or the items of a list")
    .addHelpText("after", settingsHelp)
    .addHelpText(
      "after",
      examplesHelp("config set capture metadata", "config set ignore ~/clients ~/scratch"),
    )
    .action(async (action = "list", name: string | undefined, words: string[]) => {
      if (action === "list" || action === "get") {
        for (const problem of context.config.problems) {
          writeError(`carryover: ${sanitiseLine(problem)}\n`);
        }
      }
      if (action === "list" || (action === "get" && !name)) {
        const settings = SETTING_KEYS.map((
          key,
        ): [string, unknown] => [key, context.config[key] ?? null]);
        const rows = settings.map(([key, value]) => [key, formatValue(value ?? undefined)]);
        return await printTable(cli, Object.fromEntries(settings), rows);
      }
      const key = parseSettingKey(name);
      const newValue = action === "set" ? parseSettingValue(key, words) : undefined;
      if (action !== "get") await writeSetting(context, key, newValue);
      const value = action === "get"
        ? context.config[key]
        : newValue ?? SETTING_RULES[key].defaultValue;
      printResult(
        cli,
        { key, value: value ?? null },
        () => action === "get" ? formatValue(value) : `${key}: ${formatValue(value)}`,
      );
      const isAboutServer = action !== "get" && ["mode", "url", "hybridProjects"].includes(key);
      const notice = isAboutServer && serverNotice({ ...context.config, [key]: value });
      if (notice) writeError(`carryover: ${sanitiseLine(notice)}\n`);
    });
};
