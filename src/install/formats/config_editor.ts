/**
 * Edits JSON, TOML and YAML config files with verification. The text is parsed again after each
 * edit, and the edit is refused unless the result equals the old data plus the intended change.
 */
import type { ConfigFormat, Json } from "../../hosts/shared/install/artifact.ts";
import { attempt } from "../../system/errors.ts";
import { type Fields, isFields } from "../../system/json.ts";
import { assertNoDuplicateKeys, jsonSplicer } from "./json.ts";
import { type KeyPath, refusedEditError, type Splicer } from "./splicer.ts";
import { tomlSplicer } from "./toml.ts";
import { yamlSplicer } from "./yaml.ts";

const SPLICERS: Record<ConfigFormat, Splicer> = {
  json: jsonSplicer,
  jsonc: jsonSplicer,
  toml: tomlSplicer,
  yaml: yamlSplicer,
};

export function valueAtPath(data: unknown, path: KeyPath): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value && Object.hasOwn(value, key)
        ? (value as Fields)[key]
        : undefined,
    data,
  );
}

/** Whether a value is absent, or a map or list with nothing in it. */
export function isEmptyValue(value: unknown): boolean {
  return value === undefined || value === null ||
    (typeof value === "object" && Object.keys(value).length === 0);
}

/** Compares two values deeply, ignoring the order of keys. */
function isDeepEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return Object.is(a, b);
  if (a instanceof Date || Array.isArray(a) !== Array.isArray(b)) return String(a) === String(b);
  return [...new Set([...Object.keys(a), ...Object.keys(b)])].every((key) =>
    isDeepEqual(valueAtPath(a, [key]), valueAtPath(b, [key]))
  );
}

/**
 * Returns a copy of `data` with `value` at the given path. An undefined value removes the entry.
 */
function withValue(data: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAtPath(data, [key]), rest, value);
  if (!Array.isArray(data)) return { ...isFields(data) ? data : {}, [key]: inner };
  return data.toSpliced(Number(key), 1, ...inner === undefined ? [] : [inner]);
}

/** Holds a config file's text and its parsed data, and keeps the two consistent. */
export interface ConfigEditor {
  text(): string;
  get(path: KeyPath): unknown;
  set(path: KeyPath, value: Json): void;
  /** Appends to a list, creating the list if needed. In YAML a single string counts as a list. */
  append(path: KeyPath, value: Json): void;
  remove(path: KeyPath): void;
}

export function parseConfig(text: string, format: ConfigFormat): Fields {
  const data = SPLICERS[format].parse(text);
  if (!isFields(data)) throw refusedEditError("its top level is not a map of keys");
  return data;
}

export function openConfigEditor(original: string, format: ConfigFormat): ConfigEditor {
  const splicer = SPLICERS[format];
  let text = original;
  let data: unknown = parseConfig(text, format);
  const get = (path: KeyPath): unknown => valueAtPath(data, path);
  // Accepts the edited text only if its data differs from the old data by just `value` at `path`.
  const verifyAndCommit = (edited: string, path: KeyPath, value: unknown): void => {
    let reparsed = attempt(() => splicer.parse(edited));
    // After its last item is removed, a YAML block parses as null and a TOML table as absent. Treat
    // both as the empty container that the comparison expects.
    for (let depth = path.length - 1; value === undefined && depth > 0; depth--) {
      const emptied = valueAtPath(withValue(data, path, undefined), path.slice(0, depth));
      if (
        reparsed && isEmptyValue(valueAtPath(reparsed, path.slice(0, depth))) &&
        isEmptyValue(JSON.parse(JSON.stringify(emptied)))
      ) {
        reparsed = withValue(reparsed, path.slice(0, depth), Array.isArray(emptied) ? [] : {});
        break;
      }
    }
    if (!isDeepEqual(reparsed, withValue(data, path, value))) {
      throw refusedEditError(
        `"${path.join(".")}" cannot be changed without changing something else`,
      );
    }
    [text, data] = [edited, reparsed];
  };
  // Throws if an existing value along `path` is not the map or list that the next key needs.
  const assertParentsFit = (path: KeyPath): void => {
    for (let depth = 1; depth < path.length; depth++) {
      const value = get(path.slice(0, depth));
      const fits = typeof path[depth] === "number" ? Array.isArray(value) : isFields(value);
      if (fits || value === undefined || (value === null && format === "yaml")) continue;
      throw refusedEditError(`"${path.slice(0, depth).join(".")}" is not a map of keys`);
    }
  };
  const config: ConfigEditor = {
    text: () => text,
    get(path): unknown {
      if (splicer === jsonSplicer) assertNoDuplicateKeys(text, path);
      return get(path);
    },
    set(path, value): void {
      assertParentsFit(path);
      if (!isDeepEqual(get(path), value)) {
        verifyAndCommit(splicer.set(text, path, value), path, value);
      }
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
        throw refusedEditError(`"${path.join(".")}" is not a list`);
      }
      verifyAndCommit(splicer.append(text, path, value), path, [...[list].flat(), value]);
    },
    remove(path): void {
      if (get(path) !== undefined) verifyAndCommit(splicer.remove(text, path), path, undefined);
    },
  };
  return config;
}
