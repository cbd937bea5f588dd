/**
 * Finds private keys and API tokens that are recognisable by their format, without a label such as
 * `token=`.
 */
import { matchAt, reportMatches, type ReportSecret } from "./values.ts";

/** Token formats with a fixed prefix. */
const TOKEN_FORMATS = [
  // AWS: AKIA…
  "(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
  // Google API key and OAuth: AIza…, ya29.…
  "AIza[\\w-]{30,}",
  "(?:ya29\\.|GOCSPX-)[\\w-]{20,}",
  // GitHub: ghp_…, github_pat_…
  "gh[pousr]_\\w{20,}",
  "github_pat_\\w{20,}",
  // GitLab: glpat-…
  "gl(?:pat|ptt|rt|dt)-[\\w.-]{16,}",
  // Anthropic, OpenAI and similar: sk-ant-…, sk-…
  "sk-(?:ant|proj|or|svcacct|admin|live|test)-[\\w-]{16,}",
  "sk-[A-Za-z0-9]{20}[\\w-]*",
  // Stripe: sk_live_…, whsec_…
  "[sr]k_(?:live|test)_\\w{10,}",
  "whsec_\\w{16,}",
  // Slack: xoxb-…
  "(?:xox[abeoprs]|xapp)-[\\w-]{10,}",
  // Other services' tokens, which have a fixed prefix: npm_…, xai-…, dckr_pat_…, pypi-AgE…
  "(?:npm|hf|gsk|r8|shpat|shpss|sbp|dop_v1|lin_api|ntn)_[A-Za-z0-9]{30,}",
  "(?:xai|pplx)-[A-Za-z0-9]{30,}",
  "(?:dckr_pat|glsa|glc|sntry[su]|tskey|nvapi|ATATT3|PMAK|sb_secret|pscale_(?:pw|tkn)|figd|rubygems)[_-]?(?=[\\w=-]{0,40}\\d)[\\w=-]{32,}",
  "pypi-AgE[\\w-]{20,}",
  // HashiCorp Vault: hvs.…
  "hv[sb]\\.[\\w-]{24,}",
  // A token of carryover's own server
  "carryover_[a-f0-9]{48}",
  // Databricks: dapi…
  "dapi[a-f0-9]{32}",
  // A private key of the `age` encryption tool
  "AGE-SECRET-KEY-1\\w{40,}",
  // SendGrid: SG.….…
  "SG\\.[\\w-]{16,64}\\.[\\w-]{16,}",
  // A JSON Web Token: eyJ….….…
  "eyJ[\\w-]{8,}\\.[\\w-]{2,}\\.[\\w.-]*",
];

let tokenPattern: RegExp | undefined;

/**
 * Finds PEM private keys, from the BEGIN line to the END line. A BEGIN line without base64 after it
 * is not a key, and is not reported. A truncated block is reported up to its last line of base64.
 */
function findPemBlocks(text: string, report: ReportSecret): void {
  const beginPattern = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/g;
  // Matches one part of a block: the END line (group 1), base64 (group 2), or what may lie between
  // the lines, such as line numbers, quotes, escapes and cipher headers.
  const blockPart =
    /(-----END [A-Z0-9 ]{1,50}-----)|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,99}|([A-Za-z\d+/=]{20,}|[A-Za-z\d/][A-Za-z\d+/=]*(?=\r?\n|\\+[rn]|$|["']? ?-----END))|\\{1,4}[rn]|\d{1,5}\b|\.\.\.|[\s"'`,+>#*|→…]|-(?!----BEGIN)/y;
  for (let header; (header = beginPattern.exec(text));) {
    let end = beginPattern.lastIndex;
    let hasKey = false;
    for (let at = end, match; (match = matchAt(blockPart, text, at)); at += match[0].length) {
      const [whole, endMarker, base64] = match;
      if (endMarker || base64) end = at + whole.length;
      hasKey ||= (base64?.length ?? 0) >= 8;
      if (endMarker) break;
    }
    if (hasKey) report(header.index, beginPattern.lastIndex = end, "a private key");
  }
}

/** Reports PEM private keys, and tokens in one of the `TOKEN_FORMATS`. */
export function findKnownFormats(text: string, report: ReportSecret): void {
  if (text.includes("PRIVATE KEY")) findPemBlocks(text, report);
  // A cheap test first, so that most text never compiles the large pattern.
  if (!/[-_.][\w-]{10}|A[A-Z][A-Za-z]{2}|dapi|eyJ/.test(text)) return;
  // A token starts at a word boundary, or after the escape `\n` in a JSON string.
  tokenPattern ??= new RegExp(`(?:(?<![\\w-])|(?<=\\\\n))(?:${TOKEN_FORMATS.join("|")})`, "g");
  reportMatches(text, tokenPattern, "a key or token", report, () => true);
}
