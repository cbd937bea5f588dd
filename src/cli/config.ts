/** The `config` command: shows and changes the settings in the config file. */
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
import type { ConfigEditor } from "../install/formats/config_editor.ts";
import { codeOf, describeError, Failure } from "../system/errors.ts";
import { readBytes, realPath, writeAtomic } from "../system/files.ts";
import { isFields, parseJson } from "../system/json.ts";
import { pasteableCommand } from "../system/quoting.ts";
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
import {
  changedList,
  droppedNotice,
  editList,
  entriesMissingFrom,
  entriesOf,
  isListSetting,
  parseEntries,
  splitEntries,
  withDotsResolved,
} from "./config_lists.ts";
import { settingsHelp } from "./settings_help.ts";

/** Returns a usage error that suggests the closest setting. */
function unknownKeyFailure(name: string): Failure {
  const suggestion = name ? ` Did you mean "${closest(name, SETTING_KEYS)}"?` : "";
  return new Failure(
    "USAGE",
    `Unknown key "${name}".${suggestion} Keys: ${SETTING_KEYS.join(", ")}`,
  );
}

function parseSettingKey(name = ""): keyof Settings {
  const key = settingNamed(name);
  if (!key) throw unknownKeyFailure(name);
  return key;
}

/**
 * Parses and validates a setting's value from command-line words. Valid JSON is read as JSON.
 * Otherwise a list setting gets one item per word or comma, and any other gets the plain text.
 */
function parseSettingValue(key: keyof Settings, words: string[]): Json {
  const { accepts, expected } = SETTING_RULES[key];
  const text = words.join(" ");
  const value = parseJson(text) ??
    (isListSetting(key) && !/^\[/.test(text) ? splitEntries(words) : text);
  if (words.length > 0 && accepts(value)) return value as Json;
  throw new Failure("USAGE", `Invalid ${key} "${text}": use ${expected}`);
}

/** The outcome of a change: the setting's value in the file, and the list entries that it lost. */
interface SettingChange {
  value: Json | undefined;
  dropped: string[];
}

/** Changes the config file under its lock. `change` also gets the values that the file has. */
async function editConfigFile<Result>(
  context: Context,
  change: (config: ConfigEditor, settings: ReturnType<typeof writtenSettings>) => Result,
): Promise<Result> {
  const { openConfigEditor } = await import("../install/formats/config_editor.ts");
  const { parseYamlMap } = await import("../text/yaml.ts");
  const path = realPath(configPath(context.env));
  const result = await withNamedLock(context, "config", (): Result => {
    try {
      const bytes = readBytes(path) ?? new Uint8Array();
      if (!isUtf8(bytes)) throw new Failure("REFUSED", "it is not UTF-8: save it in that encoding");
      const text = decode(bytes);
      const config = openConfigEditor(text, "yaml");
      const outcome = change(config, writtenSettings(parseYamlMap(text)));
      writeAtomic(path, encodeLike(bytes, config.text()), { durable: true });
      return outcome;
    } catch (error) {
      if (codeOf(error) === "USAGE") throw error;
      throw new Failure("FAILED", `Cannot change ${path}: ${describeError(error)}`);
    }
  });
  // Reloading records the change in the capture history, before a further edit can hide it.
  const { history } = await loadConfig(context.env, false);
  if (history.changed !== context.config.history.changed) recordAllTranscriptSizes(context.env);
  return result;
}

/**
 * Sets `key` in the config file to the value that `decide` returns, or removes the key if that is
 * undefined. `decide` gets the values in the file, valid or not: the file may have the setting more
 * than once, under different spellings, of which only the first is kept.
 */
function writeSetting(
  context: Context,
  key: keyof Settings,
  decide: (writtenValues: unknown[]) => Json | undefined,
  keepsEntries = false,
): Promise<SettingChange> {
  return editConfigFile(context, (config, settings) => {
    const written = settings.filter(([keys]) => settingNamed(keys.join(".")) === key);
    const writtenValues = written.map(([, value]) => value).filter((value) => value !== null);
    const value = decide(writtenValues);
    const [keyPath = key.split("."), ...duplicates] = written.map(([keys]) => keys);
    for (const duplicate of duplicates) config.remove(duplicate);
    if (value === undefined) config.remove(keyPath);
    else if (keepsEntries) editList(config, keyPath, entriesOf(value));
    else config.set(keyPath, value);
    const before = isListSetting(key) ? writtenValues.flatMap(entriesOf) : [];
    const after = isFields(value)
      ? Object.keys(value)
      : entriesOf(value ?? SETTING_RULES[key].defaultValue);
    return { value, dropped: entriesMissingFrom(context.env, key, before, after) };
  });
}

/** Removes a key that is no setting from the config file. Throws a usage error if the file lacks it. */
async function removeUnknownKey(context: Context, name: string): Promise<void> {
  await editConfigFile(context, (config, settings) => {
    const written = settings.filter(([keys]) => keys.join(".") === name);
    if (written.length === 0) throw unknownKeyFailure(name);
    for (const [keys] of written) config.remove(keys);
  });
}

/** Carries out `set`, `unset`, `add` or `remove`. */
function changeSetting(
  context: Context,
  action: string,
  key: keyof Settings,
  typedWords: string[],
): Promise<SettingChange> {
  const words = withDotsResolved(context.env, key, typedWords);
  if (action === "add" || action === "remove") {
    const entries = parseEntries(action, key, words);
    return writeSetting(
      context,
      key,
      (written) => changedList(context.env, action, key, written, entries),
      true,
    );
  }
  // `unset ignore ~/a` reads as if it removed one entry.
  if (action === "unset" && words.length > 0 && isListSetting(key)) {
    throw new Failure(
      "USAGE",
      `unset clears the whole list. To remove entries, run: ${
        pasteableCommand(["config", "remove", key, ...words])
      }`,
    );
  }
  const value = action === "set" ? parseSettingValue(key, words) : undefined;
  return writeSetting(context, key, () => value);
}

/** Returns a warning if these settings send every project to the server, not just chosen ones. */
function serverNotice({ mode, url, hybridProjects }: Settings): string | undefined {
  if (mode === "local" || !url || (mode === "hybrid" && hybridProjects.length > 0)) {
    return undefined;
  }
  const advice = mode === "hybrid"
    ? " To choose projects, run: carryover config add hybridProjects NAME"
    : "";
  return `The memory of every project that the token allows now goes to ${url}.${advice}`;
}

const formatValue = (value: unknown): string =>
  typeof value === "object" ? JSON.stringify(value) : String(value ?? "");

export const registerConfig: RegisterCommands = (program, cli) => {
  const { context } = cli;
  addCommand(program, "config", "show or change settings")
    .addArgument(actionArgument("list", "get", "set", "unset", "add", "remove"))
    .argument("[key]", "one of the keys below")
    .argument("[value...]", "with set, the whole new value; with add or remove, entries of a list")
    .addHelpText("after", settingsHelp)
    .addHelpText(
      "after",
      examplesHelp(
        "config set capture metadata",
        "config add ignore ~/clients ~/scratch",
        "config remove ignore ~/scratch",
      ),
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
      if (action === "unset" && name && words.length === 0 && !settingNamed(name)) {
        await removeUnknownKey(context, name);
        return printResult(
          cli,
          { key: name, value: null },
          () => `Removed ${name}, which is no setting.`,
        );
      }
      const key = parseSettingKey(name);
      if (action === "get") {
        const value = context.config[key];
        return printResult(cli, { key, value: value ?? null }, () => formatValue(value));
      }
      const { value = SETTING_RULES[key].defaultValue, dropped } = await changeSetting(
        context,
        action,
        key,
        words,
      );
      printResult(
        cli,
        { key, value: value ?? null, ...dropped.length > 0 && { dropped } },
        () => `${key}: ${formatValue(value)}`,
      );
      const notices = [
        action !== "remove" && dropped.length > 0 && droppedNotice(key, dropped),
        ["mode", "url", "hybridProjects"].includes(key) &&
        serverNotice({ ...context.config, [key]: value }),
      ];
      for (const notice of notices) if (notice) writeError(`carryover: ${sanitiseLine(notice)}\n`);
    });
};
