/** Each key stands bare in a sentence, where only its own shape can give it away. */
import assert from "node:assert/strict";
import { redactWithReport } from "../../../src/text/redact.ts";

// Assembled here, so that no scanner takes this file for a leak.
const body = (length, letters = "Zq7x") => letters.repeat(length).slice(0, length);
const withPrefixes = (prefixes, rest) => prefixes.split(" ").map((prefix) => prefix + rest);

/** The shortest key of each shape. */
const KEYS = [
  ...withPrefixes("AKIA ASIA ABIA ACCA", body(16, "Z7")),
  ...withPrefixes("AIza", body(30)),
  ...withPrefixes("ya29. GOCSPX-", body(20)),
  ...withPrefixes("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", body(20)),
  ...withPrefixes("glpat- glptt- glrt- gldt-", body(16)),
  ...withPrefixes("sk-ant- sk-proj- sk-or- sk-svcacct- sk-admin- sk-live- sk-test-", body(16)),
  ...withPrefixes("sk-", body(20)),
  ...withPrefixes("sk_live_ sk_test_ rk_live_ rk_test_", body(10)),
  ...withPrefixes("whsec_", body(16)),
  ...withPrefixes("xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", body(10)),
  ...withPrefixes("npm_ hf_ gsk_ r8_ shpat_ shpss_ sbp_ dop_v1_ lin_api_ ntn_", body(30)),
  ...withPrefixes("xai- pplx-", body(30)),
  ...withPrefixes("dckr_pat_ glsa_ glc_ sntrys_ sntryu_ tskey- nvapi- ATATT3 PMAK-", body(32)),
  ...withPrefixes("sb_secret_ pscale_pw_ pscale_tkn_ figd_ rubygems_", body(32)),
  ...withPrefixes("pypi-AgE", body(20)),
  ...withPrefixes("hvs. hvb.", body(24)),
  ...withPrefixes("carryover_", body(48, "c4f9")),
  ...withPrefixes("dapi", body(32, "c4f9")),
  ...withPrefixes("AGE-SECRET-KEY-1", body(40, "Z7")),
  ...withPrefixes("SG.", `${body(16)}.${body(16)}`),
  ...withPrefixes("eyJ", `${body(8)}.${body(2)}.${body(8)}`),
];

const sentence = (word) => `I found ${word} in the log`;

Deno.test("a key of every known shape is redacted with nothing to name it", () => {
  const removed = ["a key or token"];
  assert.deepEqual(
    KEYS.map((key) => [key, redactWithReport(sentence(key))]),
    KEYS.map((key) => [key, { text: sentence("[redacted]"), removed }]),
  );
});

Deno.test("a key is redacted after an escaped newline, and not as the end of a longer word", () => {
  for (const key of KEYS) {
    assert.equal(redactWithReport(`first\\n${key}`).text, "first\\n[redacted]");
    assert.deepEqual(redactWithReport(sentence(`my${key}`)).removed, [], key);
  }
});
