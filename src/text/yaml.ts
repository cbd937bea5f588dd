/** The YAML library, in one module that the hook path loads only for files it cannot read itself. */
import { type Document, isCollection, parseDocument } from "yaml";
import { type Fields, isFields } from "../system/json.ts";

function parseChecked(text: string): Document {
  // YAML counts a lone CR as a line break. The library does not, so a comment would hide every key.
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

/** The keys of a YAML map. Empty text is an empty map. */
export function parseYamlMap(text: string): Fields {
  return mapOf(parseChecked(text));
}

/** The YAML with these keys set, or removed where undefined. Other keys and comments stay. */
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
