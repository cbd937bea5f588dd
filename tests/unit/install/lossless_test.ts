/** Generated user files, through the splicers and through the whole installer. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stringify } from "yaml";
import { addPiece, countOccurrences, removePiece } from "../../../src/install/editing.ts";
import { parseConfig } from "../../../src/install/formats/config_editor.ts";
import { environmentOn, installIn } from "../../support/in_process.ts";
import { property, seeded } from "../../support/property.ts";
import { includes, read, scenario, snapshot, write } from "../../support/world.ts";

const KEY = fc.constantFrom("a", "theme", "x y", "ünï", "k.e.y", "z9");
const SCALAR = fc.constantFrom(
  "text",
  "// no",
  "/*/",
  "# no",
  "a: b",
  'q"',
  "日本語",
  "${HOME}",
  1.5,
  20,
  true,
);
const MAP = fc.dictionary(
  KEY,
  fc.oneof(SCALAR, fc.array(SCALAR, { maxLength: 2 }), fc.dictionary(KEY, SCALAR, { maxKeys: 2 })),
  { maxKeys: 3 },
);
const SERVERS = fc.dictionary(KEY, fc.constant({ command: "other" }), { maxKeys: 2 });
const GROUPS = fc.array(fc.constant({ hooks: [{ type: "command", command: "theirs" }] }), {
  maxLength: 2,
});
const dataWith = (keys) =>
  fc.tuple(MAP, fc.record(keys, { requiredKeys: [] }), MAP).map((parts) =>
    JSON.parse(JSON.stringify(Object.assign({}, ...parts)))
  );

/** Comments on chosen lines, either line ending, and any end of file. */
function styled(texts, comment) {
  return fc.tuple(
    texts,
    fc.array(fc.nat(), { maxLength: 3 }),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\n", "\n\n"),
  ).map(([text, marks, eol, end]) => {
    const lines = text.trimEnd().split("\n");
    for (const mark of marks) {
      const at = mark % lines.length;
      lines[at] = mark % 3 ? `${lines[at]} ${comment}` : `${comment}\n${lines[at]}`;
    }
    return (lines.join("\n") + end).replaceAll("\n", eol);
  });
}

const tomlTable = (map) =>
  Object.entries(map).map(([key, value]) => `${JSON.stringify(key)} = ${tomlValue(value)}`);
const tomlValue = (value) =>
  value.constructor === Object ? `{ ${tomlTable(value).join(", ")} }` : JSON.stringify(value);

const FILES = {
  jsonc: styled(
    fc.tuple(
      dataWith({ mcpServers: SERVERS, hooks: fc.record({ Stop: GROUPS }) }),
      fc.constantFrom("", "  ", "    ", "\t"),
      fc.boolean(),
    )
      .map(([data, indent, trailing]) =>
        JSON.stringify(data, null, indent).replace(/(?=\n\s*[}\]])/g, trailing ? "," : "")
      ),
    "// note, }",
  ),
  yaml: styled(
    fc.tuple(dataWith({ extensions: SERVERS }), fc.constantFrom(2, 4), fc.boolean()).map((
      [data, indent, indentSeq],
    ) => stringify(data, { indent, indentSeq })),
    "# note",
  ),
  toml: styled(
    fc.tuple(
      dataWith({}),
      fc.constantFrom(
        "",
        'mcp_servers.b.command = "b"',
        '[mcp_servers.b]\ncommand = "b"',
        'mcp_servers = { b = { command = "b" } }',
        "[mcp_servers]",
      ),
      fc.constantFrom("", "[tui]\nx = 20.0"),
    )
      .map(([data, ...rest]) => [...tomlTable(data), ...rest].filter(Boolean).join("\n")),
    "# note",
  ),
  markdown: styled(
    fc.array(
      fc.constantFrom("# Rules", "", "text  ", "```\n<!-- carryover:start -->\n```\n", "- 日本語"),
    ).map((lines) => lines.join("\n")),
    "",
  ).map((text) => text.replace(/``` +/g, "```")),
};

const server = { command: "carryover", args: ["mcp"] };
const PIECES = [
  { type: "entry", format: "jsonc", at: ["mcpServers", "carryover"], value: server },
  {
    type: "item",
    format: "jsonc",
    at: ["hooks", "Stop"],
    within: "hooks",
    value: { command: "/x/carryover-hook stop" },
  },
  { type: "entry", format: "yaml", at: ["extensions", "carryover"], value: server },
  { type: "entry", format: "toml", at: ["mcp_servers", "carryover"], value: server },
  { type: "block", text: "Our rule." },
];

function assertKeptInOrder(original, edited) {
  let at = 0;
  for (const unit of original) {
    assert.ok(at = edited.indexOf(unit, at) + 1, `lost ${JSON.stringify(unit)}:\n${edited}`);
  }
}

for (const piece of PIECES) {
  const { format = "markdown", type } = piece;
  property(`a ${format} ${type} only adds bytes, adds them once, and can be spliced out`, [
    FILES[format],
  ], (original) => {
    const added = addPiece(original, piece);
    assertKeptInOrder(original, added);
    assert.equal(countOccurrences(added, piece), 1);
    assert.equal(addPiece(added, piece), added);
    if (original.includes("\r\n")) assert.doesNotMatch(added, /(?<!\r)\n/);
    const removed = removePiece(added, piece, original);
    assert.equal(removed.replace(/\s/g, ""), original.replace(/\s/g, ""));
    if (piece.format) assert.deepEqual(parseConfig(removed, format), parseConfig(original, format));
  });
}

scenario("install and then remove gives back every byte of generated files", async (world) => {
  const env = environmentOn(world, "linux");
  const places = {
    ".claude/settings.json": "jsonc",
    ".claude.json": "jsonc",
    ".codex/config.toml": "toml",
    ".codex/AGENTS.md": "markdown",
    ".config/goose/config.yaml": "yaml",
  };
  const files = fc.record(
    Object.fromEntries(Object.entries(places).map(([path, format]) => [path, FILES[format]])),
  );
  await fc.assert(
    fc.asyncProperty(files, fc.constantFrom("", "\uFEFF"), async (texts, mark) => {
      for (const [path, text] of Object.entries(texts)) write(`${world.home}/${path}`, mark + text);
      const before = snapshot(world.home, [".carryover"]);
      assert.equal((await installIn(env, "claude,codex,goose")).status, "applied");
      for (const path of Object.keys(places)) includes(read(`${world.home}/${path}`), "carryover");
      await installIn(env, "claude,codex,goose", { remove: true });
      assert.deepEqual(snapshot(world.home, [".carryover"]), before);
    }),
    seeded(25),
  );
});
