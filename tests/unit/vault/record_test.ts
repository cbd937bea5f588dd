import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sessionName } from "../../../src/home/layout.ts";
import { normaliseRemote } from "../../../src/projects/remotes.ts";
import { parseYamlMap } from "../../../src/text/yaml.ts";
import {
  addressOfId,
  parseSimpleFrontMatter,
  slugsFor,
} from "../../../src/vault/records/record.ts";
import { property, textOf } from "../../support/property.ts";

const PATHS = textOf(["..", "/", "\\", ".", "C:", "con", "\0", "a", " ", "日本"], 8);

property("no title, id or session id becomes a path", [PATHS], (text) => {
  const names = [
    ...slugsFor(text),
    sessionName("host", text),
    addressOfId("p", `trap-${text}`)?.slug ?? "none",
  ];
  for (const name of names) {
    assert.ok(/^[^./\\:][^/\\:]*$/.test(name) && !name.includes("\0"), name);
  }
}, 1000);

const SCALARS = fc.array(
  fc.constantFrom(
    "a",
    "b c",
    ", ",
    ",",
    '"',
    "'",
    "[",
    "]",
    "*",
    "?",
    "!",
    "-",
    "=",
    "/",
    " ",
    "true",
    "null",
    "1",
    "#",
    ": ",
  ),
  { maxLength: 5 },
).map((parts) => parts.join(""));

property(
  "the hooks' front matter reader agrees with YAML, or declines",
  [SCALARS, SCALARS],
  (title, paths) => {
    for (const text of [`title: ${title}\n`, `paths: [${paths}]\n`]) {
      const simple = parseSimpleFrontMatter(text);
      if (simple) assert.deepEqual(simple, parseYamlMap(text), text);
    }
  },
  5000,
);

Deno.test("every spelling of a remote is one name, and a path is none", () => {
  for (
    const url of ["git@h.io:o/r.git", "https://user:pw@h.io/o/r", "ssh://git@H.io:22/o/r.git/"]
  ) assert.equal(normaliseRemote(url), "h.io/o/r");
  for (
    const url of ["/srv/r.git", "../r.bundle", "file:///srv/r", "C:\\repos\\r", "ext::sh -c x"]
  ) assert.equal(normaliseRemote(url), undefined);
});
