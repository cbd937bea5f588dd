/**
 * Edits JSON, TOML and YAML config files with verification. The text is parsed again after each
 * edit, and the edit is refused unless the result equals the old data plus the intended change.
 */
import type { Format, Json } from "../../hosts/shared/install/artifact.ts";
import { attempt } from "../../system/errors.ts";
import { type Fields, isFields } from "../../system/json.ts";
import { checkUnambiguous, jsonSplicer } from "./json.ts";
import { type Path, refusal, type Splicer } from "./splicer.ts";
import { tomlSplicer } from "./toml.ts";
import { yamlSplicer } from "./yaml.ts";

const SPLICERS: Record<Format, Splicer> = {
  json: jsonSplicer,
  jsonc: jsonSplicer,
  toml: tomlSplicer,
  yaml: yamlSplicer,
};

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value && Object.hasOwn(value, key)
        ? (value as Fields)[key]
        : undefined,
    data,
  );
}

/** Whether a value is absent, or a map or list with nothing in it. */
export function isEmpty(value: unknown): boolean {
  return value === undefined || value === null ||
    (typeof value === "object" && Object.keys(value).length === 0);
}

/** Compares two values deeply, ignoring the order of keys. */
function isSame(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return Object.is(a, b);
  if (a instanceof Date || Array.isArray(a) !== Array.isArray(b)) return String(a) === String(b);
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].every((key) =>
    isSame(valueAt(a, [key]), valueAt(b, [key]))
  );
}

/**
 * Returns a copy of `data` with `value` at the given path. An undefined value removes the entry.
 */
function withValue(data: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  if (!Array.isArray(data)) return { ...isFields(data) ? data : {}, [key]: inner };
  return data.toSpliced(Number(key), 1, ...inner === undefined ? [] : [inner]);
}

/** Holds a config file's text and its parsed data, and keeps the two consistent. */
export interface Config {
  text(): string;
  get(path: Path): unknown;
  set(path: Path, value: Json): void;
  /** Appends to a list, creating the list if needed. In YAML a single string counts as a list. */
  append(path: Path, value: Json): void;
  remove(path: Path): void;
}

export function parseConfig(text: string, format: Format): Fields {
  const data = SPLICERS[format].parse(text);
  if (!isFields(data)) throw refusal("its top level is not a map of keys");
  return data;
}

export function openConfig(original: string, format: Format): Config {
  const splicer = SPLICERS[format];
  let text = original;
  let data: unknown = parseConfig(text, format);
  const get = (path: Path): unknown => valueAt(data, path);
  // Accepts the edited text only if its data differs from the old data by just `value` at `path`.
  const adopt = (edited: string, path: Path, value: unknown): void => {
    let next = attempt(() => splicer.parse(edited));
    // After its last item is removed, a YAML block parses as null and a TOML table as absent. Treat
    // both as the empty container that the comparison expects.
    for (let depth = path.length - 1; value === undefined && depth > 0; depth--) {
      const emptied = valueAt(withValue(data, path, undefined), path.slice(0, depth));
      if (
        next && isEmpty(valueAt(next, path.slice(0, depth))) &&
        isEmpty(JSON.parse(JSON.stringify(emptied)))
      ) {
        next = withValue(next, path.slice(0, depth), Array.isArray(emptied) ? [] : {});
        break;
      }
    }
    if (!isSame(next, withValue(data, path, value))) {
      throw refusal(`"${path.join(".")}" cannot be changed without changing something else`);
    }
    [text, data] = [edited, next];
  };
  // Throws if an existing value along `path` is not the map or list that the next key needs.
  const checkWay = (path: Path): void => {
    for (let depth = 1; depth < path.length; depth++) {
      const value = get(path.slice(0, depth));
      const fits = typeof path[depth] === "number" ? Array.isArray(value) : isFields(value);
      if (fits || value === undefined || (value === null && format === "yaml")) continue;
      throw refusal(`"${path.slice(0, depth).join(".")}" is not a map of keys`);
    }
  };
  const config: Config = {
    text: () => text,
    get(path): unknown {
      if (splicer === jsonSplicer) checkUnambiguous(text, path);
      return get(path);
    },
    set(path, value): void {
      checkWay(path);
      if (!isSame(get(path), value)) adopt(splicer.set(text, path, value), path, value);
    },
    append(path, value): void {
      const list = get(path);
      if (list === undefined || (list === null && format === "yaml")) {
        return config.set(path, [value]);
      }
      if (
        !Array.isArray(list) &&
        (format !== "yaml" || typeof list !== "string" || typeof value !== "string")
      ) {
        throw refusal(`"${path.join(".")}" is not a list`);
      }
      adopt(splicer.append(text, path, value), path, [...[list].flat(), value]);
    },
    remove(path): void {
      if (get(path) !== undefined) adopt(splicer.remove(text, path), path, undefined);
    },
  };
  return config;
}
