import assert from "node:assert/strict";
import { readArguments } from "../../../src/mcp/arguments.ts";
import { toolDefinition } from "../../../src/mcp/tools.ts";
import { toolOperations } from "../../../src/operations/table.ts";

const read = (tool, name, value) =>
  readArguments(toolOperations().find((one) => one.name === tool), { [name]: value })[name];

/** Every argument that a tool offers. */
const ARGUMENTS = toolOperations().map(toolDefinition).flatMap(({ name: tool, inputSchema }) =>
  Object.entries(inputSchema.properties).map(([name, schema]) => ({
    tool,
    name,
    type: schema.enum ? "enum" : schema.type,
    first: schema.enum?.[0],
    isRequired: !!inputSchema.required?.includes(name),
  }))
);

function expectForms(wanted, forms) {
  const chosen = ARGUMENTS.filter(wanted);
  assert.ok(chosen.length > 0);
  for (const argument of chosen) {
    const { tool, name } = argument;
    for (const [given, expected] of forms(argument)) {
      assert.deepEqual(
        read(tool, name, given),
        expected,
        `${tool} ${name} ${JSON.stringify(given)}`,
      );
    }
  }
}

Deno.test("every optional argument can be left unused in each client's way", () => {
  const forms = [null, "", " ", "null", "None", "undefined", ["null"], [null], {}];
  expectForms(({ isRequired }) => !isRequired, () => forms.map((form) => [form, undefined]));
  expectForms(({ type }) => type === "integer", () => [[0, undefined], ["0", undefined]]);
  expectForms(({ type, isRequired }) => type !== "array" && !isRequired, () => [[[], undefined]]);
});

Deno.test("every list is read from text, and an empty list stays empty", () => {
  expectForms(({ type }) => type === "array", () => [
    ...[
      ["a", "b"],
      '["a","b"]',
      ' [\n  "a",\n  "b",\n]\n',
      "['a', 'b']",
      JSON.stringify('["a","b"]'),
      '["a", null, "", "b"]',
      { item: ["a", "b"] },
      [{ item: "a" }, { item: "b" }],
    ].map((form) => [form, ["a", "b"]]),
    [String.raw`['it\'s', "a 'b', c", 'x\\y\nz']`, ["it's", "a 'b', c", "x\\y\nz"]],
    [[2024], ["2024"]],
    ...[[], "[]", [""]].map((form) => [form, []]),
  ]);
});

Deno.test("every number, flag and choice is read from text", () => {
  expectForms(
    ({ type }) => type === "integer",
    () => [["600", 600], [" 600.0 ", 600], ["many", "many"]],
  );
  expectForms(
    ({ type }) => type === "boolean",
    () => [["true", true], ["True", true], ["false", false], ["False", false], [false, false]],
  );
  expectForms(({ type }) => type === "enum", ({ first }) => [[first.toUpperCase(), first]]);
});

Deno.test("text stays text", () => {
  const texts = ['{"a": 1}', '["a"]', "[]", "true", "007", '"quoted"', "null pointer", "NULL"];
  expectForms(({ type }) => type === "string", () => [...texts.map((t) => [t, t]), [404, "404"]]);
  expectForms(
    ({ type, isRequired }) => type === "string" && isRequired,
    () => ["null", "None", "undefined", ""].map((text) => [text, text]),
  );
  const items = [
    "[abc].ts",
    "[12]",
    "[id]",
    "*.{ts,js}",
    "[ -f a ]",
    "['a'] is wrong",
    "a, b",
    "5",
  ];
  expectForms(({ type }) => type === "array", () => [
    ...items.map((item) => [item, [item]]),
    ...[["null", "safety"], ["undefined"], ['["a"]']].map((list) => [list, list]),
  ]);
});

Deno.test("a long text that only starts like a list is read quickly", () => {
  const began = performance.now();
  for (const unit of ['\\"', "'a',", " ", "["]) {
    const text = `["${unit.repeat(200_000)}x`;
    assert.deepEqual(read("handoff", "next", text), [text]);
  }
  assert.ok(performance.now() - began < 2000);
});
