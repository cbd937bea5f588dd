import assert from "node:assert/strict";
import * as fc from "fast-check";
import { WORST_INPUTS } from "../../../scripts/bench/redaction_inputs.ts";
import { redact, redactWithReport } from "../../../src/text/redact.ts";
import { property, textOf } from "../../support/property.ts";
import { excludes } from "../../support/world.ts";
import { FIRM, KEPT, LOOSE } from "./secret_forms.ts";
import { ANY_VALUE, ORDINARY, PASSWORD_LIKE, SPECIAL_VALUES } from "./secret_layouts.ts";

// Assembled here, so that no scanner takes this file for a leak.
const BODY = "Zq7x".repeat(10);
const KEYS = [
  `AKIA${"Z7".repeat(8)}`,
  `AIza${BODY}`,
  `ghp_${BODY}`,
  `github_pat_${BODY}`,
  `glpat-${BODY}`,
  `sk-ant-api03-${BODY}`,
  `sk-proj-${BODY}`,
  `sk-${BODY}`,
  `sk_live_${BODY}`,
  `xoxb-1-${BODY}`,
  `npm_${BODY}`,
  `hf_${BODY}`,
  `eyJ${BODY}.eyJ${BODY}.${BODY}`,
];

function assertHidden(forms, values) {
  const wanted = forms.flatMap((form) => values.map(() => form.replaceAll("§", "[redacted]")));
  const texts = forms.flatMap((form) => values.map((value) => form.replaceAll("§", () => value)));
  assert.deepEqual(texts.map(redact), wanted);
  assert.deepEqual(wanted.flatMap((text) => redactWithReport(text).removed), []);
}

Deno.test("a secret goes in every syntax, what names it stays, and a second pass finds nothing", () => {
  assertHidden(FIRM, ["hunter2Hunter2hunter2", "correcthorsebattery", "Tr0ub4dor"]);
  assertHidden(LOOSE, ["Zq7xK2mP9vL4nR8tW3yB6cD1"]);
});

const PASSWORDS = ["Madeup#41x", "Zq7xK2mP9vL4nR8tW3yB6cD1", "Tr0ub4dor", "ВыдуманныйПароль41"];

Deno.test("a secret goes from a sentence, a table, a fence or a command, in any script", () => {
  assertHidden(ANY_VALUE, [...PASSWORDS, "swordfish", "correcthorsebattery", "солнышко"]);
  assertHidden(PASSWORD_LIKE, PASSWORDS);
  assert.deepEqual(SPECIAL_VALUES.map(([text]) => [text, redact(text)]), SPECIAL_VALUES);
});

Deno.test("line ends of Windows change nothing", () => {
  const forms = [...ANY_VALUE, ...PASSWORD_LIKE].filter((form) => form.includes("\n"));
  assertHidden(forms.map((form) => form.replaceAll("\n", "\r\n")), PASSWORDS);
});

Deno.test("prose, errors, tables and commands that only mention a secret stay", () => {
  assert.deepEqual(ORDINARY.map(redact), ORDINARY);
});

Deno.test("a value goes whole, whatever signs it holds", () => {
  assertHidden(
    ["DB_PASSWORD=§", "password: §", 'password = "§"', "mysql -p'§' shop"],
    [
      "a&b9Kq2xx",
      "p(ss9Word",
      "ab;cd9Xq2",
      "$ecr3tPw9",
      "Pa$$w0rd",
      "!Qaz2wsx",
      "päßwört99",
      BODY.repeat(200),
    ],
  );
});

Deno.test("key blocks and private text go, also when they were cut off", () => {
  const block = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
  assert.equal(redact(`a\n${block("BEGIN")}\n${BODY}\n${block("END")}\nb`), "a\n[redacted]\nb");
  assert.equal(redact(`a\n${block("BEGIN")}\n${BODY}`), "a\n[redacted]");
  assert.equal(redact("a <private>b <private>c</private> d</private> e <PRIVATE>f"), "a  e ");
});

Deno.test("advice, code, ports, user names and paths to key files stay", () => {
  assert.deepEqual(KEPT.map(redact), KEPT);
});

const NOISE = textOf([
  " ",
  "\n",
  "=",
  ":",
  '"',
  "'",
  "token",
  "password",
  "://",
  "@",
  "-",
  "_",
  "<private>",
  "</private>",
  "Bearer ",
  "sk-",
  "é",
  "\\",
]);

property(
  "a key is removed whatever stands around it",
  [NOISE, fc.constantFrom(...KEYS), NOISE],
  (before, key, after) => {
    excludes(redact(`${before} ${key} ${after}`), key.slice(-16));
  },
  1000,
);

const FRAGMENT = fc.tuple(
  fc.constantFrom(...FIRM, ...LOOSE, ...ANY_VALUE, ...PASSWORD_LIKE, ...ORDINARY),
  fc.constantFrom(...PASSWORDS, "swordfish"),
  fc.nat(20),
  fc.constantFrom("", " ", "\n"),
).map(([form, value, cut, gap]) => form.replaceAll("§", value).slice(cut) + gap);

property("redaction is idempotent", [fc.array(FRAGMENT, { maxLength: 5 })], (fragments) => {
  const text = redact(fragments.join(""));
  assert.deepEqual(redactWithReport(text), { text, removed: [] });
}, 2000);

property("text without a secret's marks is never changed", [
  fc.stringMatching(/^[b-df-hj-np-tv-z0-9 ,()\n]*$/, { size: "large" }),
], (text) => {
  assert.equal(redact(text), text);
});

Deno.test("the redactor gets through long runs of its own patterns' openings", () => {
  // Nothing is timed: at this size quadratic patterns would need minutes.
  for (const input of WORST_INPUTS) {
    excludes(redact(`token ${input(50_000)}\n\n ${KEYS[0]}`), KEYS[0]);
  }
});
