/** Loads and validates `config.yaml`, and defines each setting's default and allowed values. */
import type { Environment } from "../system/environment.ts";
import { describeError } from "../system/errors.ts";
import { exists, settledStamp, statOf } from "../system/files.ts";
import { asFields, type Fields, isFields } from "../system/json.ts";
import { decodeStrictly } from "../system/stdio.ts";
import { derivedCache } from "./cache/derived.ts";
import {
  type CaptureHistory,
  type CaptureSettings,
  updateCaptureHistory,
} from "./capture_history.ts";
import { createIgnoreTest, type IgnoreTest, isValidIgnoreEntry } from "./ignore.ts";
import { configPath } from "./layout.ts";
import { statePath } from "./state.ts";

/** A list of topic names, or a map from each topic's name to its keywords. */
export type Topics = string[] | Record<string, string[]>;

export interface Settings extends CaptureSettings {
  budget: number;
  checkpoint: "nudge" | "block" | "off";
  checkpointEvery: number;
  recall: boolean;
  lessons: boolean;
  hostMemory: boolean;
  retainDays: number | undefined;
  mode: "local" | "hybrid" | "remote";
  url: string | undefined;
  syncSessions: boolean;
  hybridProjects: string[];
  autoSync: boolean;
  author: string | undefined;
  "guard.block": string[];
  "guard.allow": string[];
  topics: Topics;
}

/** The settings, with the results of validating them. */
export interface Config extends Settings {
  /** The problems found in the file. An invalid value is replaced by its default. */
  problems: string[];
  /**
   * Why nothing may be written. Set when falling back to a default could store or send data against
   * the user's wish.
   */
  writesBlocked?: string;
  isIgnored: IgnoreTest;
  history: CaptureHistory;
}

type FileConfig = Omit<Config, "history">;

/** A setting's default and validator. `expected` describes the valid values for error messages. */
interface SettingRule<T> {
  defaultValue: T;
  expected: string;
  accepts(value: unknown): boolean;
}

export const BUDGET_RANGE = { min: 512, max: 1_000_000 };

const isStringList = (value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => typeof item === "string" && item !== "");

function enumRule<T extends string>(...values: [T, ...T[]]): SettingRule<T> {
  return {
    defaultValue: values[0],
    expected: `one of ${values.join(", ")}`,
    accepts: (value) => values.includes(value as T),
  };
}

function integerRule<T>(defaultValue: T, { min, max } = { min: 1, max: 100_000 }): SettingRule<T> {
  return {
    defaultValue,
    expected: `a whole number from ${min} to ${max}`,
    accepts: (value) => Number.isInteger(value) && Number(value) >= min && Number(value) <= max,
  };
}

function booleanRule(defaultValue: boolean): SettingRule<boolean> {
  return {
    defaultValue,
    expected: "true or false",
    accepts: (value) => typeof value === "boolean",
  };
}

const STRING_LIST_RULE: SettingRule<string[]> = {
  defaultValue: [],
  expected: "a list of strings",
  accepts: isStringList,
};

export const DEFAULT_TOPICS = [
  "problems",
  "architecture",
  "planning",
  "decisions",
  "sessions",
  "references",
  "discoveries",
];

export const SETTING_RULES: { [Key in keyof Settings]: SettingRule<Settings[Key]> } = {
  budget: integerRule(8192, BUDGET_RANGE),
  capture: enumRule("full", "metadata", "off"),
  captureErrors: booleanRule(true),
  checkpoint: enumRule("nudge", "block", "off"),
  checkpointEvery: integerRule(15),
  recall: booleanRule(true),
  lessons: booleanRule(true),
  hostMemory: booleanRule(true),
  retainDays: integerRule(undefined),
  mode: enumRule("local", "hybrid", "remote"),
  url: {
    defaultValue: undefined,
    expected: "an http or https address without a password",
    accepts: (value) => typeof value === "string" && /^https?:\/\/[^\s/@]+(?:\/\S*)?$/.test(value),
  },
  syncSessions: booleanRule(false),
  hybridProjects: STRING_LIST_RULE,
  autoSync: booleanRule(false),
  author: {
    defaultValue: undefined,
    expected: "a name of at most 100 characters",
    accepts: (value) => typeof value === "string" && /^\P{Cc}{1,100}$/u.test(value.trim()),
  },
  "guard.block": STRING_LIST_RULE,
  "guard.allow": STRING_LIST_RULE,
  topics: {
    defaultValue: DEFAULT_TOPICS,
    expected: "a list of names, or a map from names to keywords",
    accepts: (value) =>
      Object.keys(value ?? {}).length > 0 &&
      (isStringList(value) || (isFields(value) && Object.values(value).every(isStringList))),
  },
  ignore: {
    defaultValue: [],
    expected:
      "a list of folders or globs, one per entry, with no variable but $HOME and no ! or ~user in front",
    accepts: (value) => isStringList(value) && (value as string[]).every(isValidIgnoreEntry),
  },
};

export const SETTING_KEYS = Object.keys(SETTING_RULES) as (keyof Settings)[];
/**
 * Settings whose default may store or send more than the user wanted. A mistake in any of them
 * blocks writes.
 */
const PRIVACY_SETTINGS: (keyof Settings)[] = [
  "captureErrors",
  "hybridProjects",
  "hostMemory",
  "capture",
  "ignore",
  "mode",
];

const normaliseKey = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");

/** Returns the setting that a key names, ignoring case, spaces, `_` and `-`. */
export function settingNamed(key: string): keyof Settings | undefined {
  return SETTING_KEYS.find((setting) => setting === key) ??
    SETTING_KEYS.find((setting) => normaliseKey(setting) === normaliseKey(key));
}

/** Lists each value in the file with its key path. Only `guard` has nested keys. */
export function writtenSettings(fields: Fields): [keys: string[], value: unknown][] {
  return Object.entries(fields).flatMap(([key, value]): [string[], unknown][] =>
    normaliseKey(key) === "guard" && isFields(value ?? {})
      ? Object.entries(asFields(value)).map(([inner, item]) => [[key, inner], item])
      : [[[key], value]]
  );
}

/** Validates the parsed YAML and fills in the defaults. */
async function validateSettings(env: Environment, fields: Fields): Promise<FileConfig> {
  const path = configPath(env);
  const problems: string[] = [];
  let writesBlocked: string | undefined;
  const report = (problem: string, blocksWrites: boolean): void => {
    problems.push(problem);
    if (blocksWrites) writesBlocked ??= problem;
  };
  const fileValues: Fields = {};
  for (const [keys, value] of writtenSettings(fields)) {
    const name = keys.join(".");
    const key = settingNamed(name);
    if (normaliseKey(name) === "guard") {
      report(`Invalid guard in ${path}: use the keys block and allow`, false);
    } else if (!key) {
      const intendedKey = (await import("./misspelled_keys.ts")).guessIntendedSetting(
        name,
        value,
        PRIVACY_SETTINGS,
      );
      const advice =
        `: it may mean ${intendedKey}, so nothing is stored until it is renamed or removed`;
      report(`Unknown key "${name}" in ${path}${intendedKey ? advice : ""}`, !!intendedKey);
    } else if (key in fileValues && JSON.stringify(fileValues[key]) !== JSON.stringify(value)) {
      report(`${key} is set twice in ${path}: remove "${name}"`, PRIVACY_SETTINGS.includes(key));
    } else fileValues[key] = value;
  }
  const values: Fields = {};
  for (const key of SETTING_KEYS) {
    const { defaultValue, expected, accepts } = SETTING_RULES[key];
    const value = fileValues[key] ?? undefined;
    values[key] = accepts(value) ? value : defaultValue;
    if (value === undefined || accepts(value)) continue;
    const problem = `Invalid ${key} ${JSON.stringify(value)} in ${path}: use ${expected}`;
    report(problem, PRIVACY_SETTINGS.includes(key));
  }
  const settings = values as unknown as Settings;
  if (settings.mode !== "local" && settings.url === undefined) {
    report(`Mode ${settings.mode} needs a url in ${path}: carryover config set url ADDRESS`, true);
  }
  return {
    ...settings,
    problems,
    writesBlocked,
    isIgnored: await createIgnoreTest(env, settings.ignore),
  };
}

async function parseFile(path: string): Promise<Fields> {
  const { parseYamlMap } = await import("../text/yaml.ts");
  return parseYamlMap(decodeStrictly(Deno.readFileSync(path), "the file"));
}

/**
 * Reads the config file. A hook caches the parsed file, so that the next hook need not load a YAML
 * parser.
 */
async function readConfig(env: Environment, forHook: boolean): Promise<FileConfig> {
  const path = configPath(env);
  const blockedConfig = async (problem: string): Promise<FileConfig> => ({
    ...await validateSettings(env, {}),
    problems: [problem],
    writesBlocked: problem,
  });
  const info = statOf(path);
  if (!info) {
    const ymlPath = path.replace(/yaml$/, "yml");
    return exists(ymlPath)
      ? blockedConfig(`${ymlPath} is not read: rename it to ${path}`)
      : validateSettings(env, {});
  }
  const cache = derivedCache<Fields>(statePath(env, "parsedConfig"));
  const stamp = settledStamp(info);
  const cached = cache.current(stamp);
  if (cached) return validateSettings(env, cached);
  try {
    const fields = await parseFile(path);
    if (forHook) cache.write(fields, stamp);
    return await validateSettings(env, fields);
  } catch (error) {
    return blockedConfig(`Cannot read ${path}: ${describeError(error)}`);
  }
}

/** Loads the settings, and adds any change of the capture settings to their history. */
export async function loadConfig(env: Environment, forHook: boolean): Promise<Config> {
  const config = await readConfig(env, forHook);
  const history = updateCaptureHistory(env, config, !!config.writesBlocked, (path, error) => {
    const problem = `Cannot keep the history of the settings in ${path}: ${describeError(error)}`;
    config.problems.push(problem);
    config.writesBlocked ??= problem;
  });
  return { ...config, history };
}
