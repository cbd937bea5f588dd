import assert from "node:assert/strict";
import { parseQuery } from "../../../src/search/query.ts";
import { ftsQueryForAll } from "../../../src/search/index/session_vocabulary.ts";
import { termExtractorFor, termsOf } from "../../../src/search/terms.ts";
import { openDatabase } from "../../../src/system/sqlite.ts";
import { property, textOf } from "../../support/property.ts";

const WORDS = [
  "retry_count",
  "camelCase",
  "running",
  "went",
  "don't",
  "a.b",
  "the",
  "NEAR",
  "AND",
  "OR",
  "x86",
  "HTTPServer",
  "-",
  "_",
  ".",
  "'",
  " ",
  " ",
  "\n",
];
const QUERIES = textOf([
  ...WORDS,
  '"',
  "*",
  "^",
  "(",
  ")",
  ":",
  "{",
  "\0",
  "café",
  "数据库",
  "한국어",
  "2026-13-45",
  "may 99",
]);
const database = openDatabase(":memory:");
database.exec("CREATE VIRTUAL TABLE words USING fts5 (terms, detail = none, tokenize = ascii)");

property("no query is read as syntax, and a text is found by its own words", [QUERIES], (text) => {
  const { terms } = parseQuery(text, 0);
  if (terms.length === 0) return;
  database.exec("DELETE FROM words");
  database.prepare("INSERT INTO words VALUES (?)").run(termsOf(text).join(" "));
  assert.equal(database.prepare("SELECT rowid FROM words(?)").all(ftsQueryForAll(terms)).length, 1);
}, 1000);

property("skipping the stemmer loses no wanted term", [QUERIES, QUERIES], (query, text) => {
  const wanted = termsOf(query);
  const among = (terms) => terms.filter((term) => wanted.includes(term));
  assert.deepEqual(among(termExtractorFor(wanted)(text)), among(termsOf(text)));
});

Deno.test("a date in a query is understood, and the verb may is not one", () => {
  const from = (text) => parseQuery(text, Date.UTC(2026, 5, 15)).period?.from;
  assert.equal(from("what broke on 3 March, 2025"), Date.UTC(2025, 2, 3));
  assert.equal(from("the deploy in october"), Date.UTC(2025, 9, 1));
  assert.equal(from("since 2026-01-31"), Date.UTC(2026, 0, 31));
  assert.equal(from("this may fail"), undefined);
});
