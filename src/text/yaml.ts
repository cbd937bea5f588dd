/**
 * Wraps the YAML library. Hooks load this module only for files that their own simple parser cannot
 * read.
 */
import { type Document, isCollection, parseDocument } from "yaml";
import { type Fields, isFields } from "../system/json.ts";

function parseChecked(text: string): Document {
  // YAML treats a lone CR as a line break but the library does not, so a comment would hide all
  // keys.
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"));
  const [error] = document.errors;
  if (error) throw new SyntaxError(error.message.split("\n")[0]?.replace(/:$/, ""));
  return document;
}

function mapOf(document: Document): Fields {
  const value: unknown = document.toJS() ?? {};
  if (!isFields(value)) throw new SyntaxError("expected keys and values");
  return value;
}

/** Parses a YAML map. Empty text gives an empty map. */
export function parseYamlMap(text: string): Fields {
  return mapOf(parseChecked(text));
}

/**
 * Sets keys in YAML text, and removes those whose value is undefined. Other keys and comments stay.
 */
export function updateYamlMap(text: string, values: Fields): string {
  const document = parseChecked(text);
  const before = mapOf(document);
  for (const [key, value] of Object.entries(values)) {
    if (JSON.stringify(before[key]) === JSON.stringify(value)) continue;
    if (value === undefined) document.delete(key);
    else {
      const node = document.createNode(value, { flow: true });
      document.set(key, isCollection(node) ? node : value);
    }
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
