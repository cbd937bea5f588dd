/** Finds credentials in URLs, connection strings and HTTP headers. */
import {
  isPlaceholder,
  isScrambled,
  looksSecret,
  reportMatches,
  type ReportSecret,
} from "./values.ts";

function findInUrls(text: string, report: ReportSecret): void {
  const description = "a credential in a URL";
  // `https://alice:fake1234@example.com`. The user may be an e-mail address. A port followed by a
  // path that contains an @ is not a password.
  reportMatches(
    text,
    /:\/\/[^\s:/?#[]{0,256}:(?!\d{1,5}(?:[/?#"'`),]|@[\w.-]{1,99}:\d{1,5}@)|\$\{?\w+\}?\/)([^\s/"`]{1,512}|[^\s@"'`]{1,128})(?=@[\w[$<{])/g,
    description,
    report,
  );
  // A token in place of the user: `https://f4k3t0k3n9x8y7z6f4k3@example.com`.
  reportMatches(
    text,
    /:\/\/([\w-]{20,256})(?=(?::|:x-oauth-basic)?@)/g,
    description,
    report,
    isScrambled,
  );
  // A query parameter: `https://example.com/file?sig=fake1234`.
  reportMatches(
    text,
    /(?:[?&]|&amp;|\\u0026)(?:(?:[\w-]{0,20}signature|sig|hmac|x-(?:amz|goog)-credential|key|appid|jwt|sas|ticket|j?sessionid|sid)=|code=(?=[^\s&]{16}))([\w%+/=.~-]{8,})/gi,
    description,
    report,
    (value) => looksSecret(value) || value.length >= 24,
  );
  // The path of a webhook: `hooks.slack.com/services/FAKE/FAKE`.
  reportMatches(
    text,
    /(?:hooks\.slack\.com\/[a-z]{1,9}\/|discord(?:app)?\.com\/api\/webhooks\/|\.office\.com\/webhook\w{0,2}\/|hooks\.zapier\.com\/hooks\/catch\/|api\.telegram\.org\/bot)([\w@:/-]+)/g,
    "a webhook's key",
    report,
  );
}

/** Reports the credentials in URLs, database connection strings, auth headers and cookies. */
export function findInUrlsAndHeaders(text: string, report: ReportSecret): void {
  if (/:\/\/|[?&]\w[\w-]{0,30}=|hooks/.test(text)) findInUrls(text, report);
  // Connection strings without `://`: `alice:fake1234@tcp(db)/shop` for Go's MySQL driver, and
  // `jdbc:oracle:thin:alice/fake1234@db` for Java's Oracle driver.
  if (/@(?:tcp|unix)\(|jdbc:oracle/.test(text)) {
    reportMatches(
      text,
      /(?<!\w)\w{1,64}:([^\s"']{1,256})(?=@(?:tcp|unix)\()/g,
      "a password",
      report,
    );
    reportMatches(
      text,
      /jdbc:oracle:\w{1,9}:\w{1,64}\/([^\s@]{1,256})(?=@)/g,
      "a password",
      report,
    );
  }
  if (!/authorization|bearer|cookie/i.test(text)) return;
  // `Authorization: Basic fake1234`, unless the value is a plain word or a variable's name.
  reportMatches(
    text,
    /authorization\\?["']?\]?[ \t]{0,8}(?:=>|[:=,]| (?=["']))[ \t]{0,8}\\?["'`]?(?:(?:bearer|basic|token|digest|api-?key|key|bot|ssws|splunk|negotiate|ntlm|oauth) {1,8}|(?=[\w.~+/-]{16}))([\w.~+/=:-]{4,})/gi,
    "an Authorization header",
    report,
    (value) =>
      !isPlaceholder(value) &&
      !/^(?:[A-Z]?[a-z]{1,9}[.:]?|[A-Za-z]+\d{0,2}(?:[._][A-Za-z]+)+)$/.test(value),
  );
  // `Bearer f4k3t0k3n9x8y7z6`, without the header's name.
  reportMatches(
    text,
    /\bbearer {1,8}(?=[a-z]{0,64}[\d._-])([\w.~+/=-]{16,})/gi,
    "a bearer token",
    report,
  );
  // Each value in `Cookie: id=fake1234; theme=dark` that is long or looks like a secret.
  for (
    const header of text.matchAll(
      /(?:\bcookie\\?["']?: {0,8}|--cookie )\\?["']?(?=[\w.-]{1,64}=)[^\n"'`]+/gi,
    )
  ) {
    reportMatches(
      header[0],
      /[ :;"'](?!(?:samesite|path|domain|expires|max-age|priority)=)[\w.-]{1,64}=([^\s;\\]+)/gi,
      "a cookie",
      (start, end, description) => report(header.index + start, header.index + end, description),
      (value) => looksSecret(value) || (value.length >= 12 && !isPlaceholder(value)),
    );
  }
}
