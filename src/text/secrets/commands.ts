/** Passwords that programs and functions take by position or by a flag of one letter. */
import { isAscii } from "./scripts.ts";
import { findAll, type Found, isStandIn, looksSecret, matchAt, valueAt } from "./values.ts";
import { isCommonWord } from "./words.ts";

/**
 * Programs, and what stands just before the password among their arguments. A flag that spells its
 * purpose out, such as `--password`, is a name like any other.
 */
const PROGRAMS: [program: string, lead: string][] = [
  ["mysqladmin|mariadb-admin", " (?:-p|password )"],
  ["mysql\\w*|mariadb(?:-\\w+)?|mycli|mydumper|7z[az]?|(?:un)?rar", " -h?p"],
  ["sshpass", "^(?: -[ev])* -p ?"],
  [
    "(?:docker|npm|podman|buildah|skopeo|nerdctl|oras|crane|registry|acr|oc|az|cf|fly|argocd) login|mongo(?:sh|dump|restore|export|import|stat|top)?|cqlsh|cypher-shell|rabbitmqadmin|twine|beeline|user(?:add|mod)|xfreerdp|rdesktop|\\w+-keychain",
    " (?:-p[ =]?|/p:)",
  ],
  ["sqlcmd|mssql-\\w+|bcp|[iot]sql|mosquitto_\\w+|ipmitool|(?:un)?zip|security import", " -P ?"],
  ["(?:redis|valkey|keydb)-(?:cli|benchmark)", " (?:-a|AUTH|auth) "],
  ["ldap[a-z]+|add-(?:generic|internet)-password", " -w ?"],
  ["SETUSER|setuser", " [\"']?>"],
  ["ssh-keygen", " -[NP] "],
  ["openssl passwd|mkpasswd", "^(?: -(?:salt|m) \\S+| -\\w+)* (?=\\S+ ?$)"],
  ["openssl", " (?:-k |[\"']?pass:)"],
  ["bundle config", " [\\w-]+(?:\\.[\\w-]+){1,9} [^\\s:]{1,99}:(?!//)"],
  ["cmdkey", " /pass:"],
  ["poetry config", " (?:pypi-token\\.\\S+|http-basic\\.\\S+ \\S+) "],
  ["snmp[a-z]+", " -[cAX] "],
  ["snmp-server community", "^ "],
  ["plink|pscp|putty", " -pw "],
  ["nuget push", " -k "],
  ["signtool|schtasks|psexec", " [/-]r?p "],
  [
    "curl|https?|xh|ab|etcdctl|skopeo|podman",
    " (?:-[a-zA-Z]{0,4}[uU] ?|-[aA] |--(?:proxy-)?user[ =]|--auth[ =]|--[a-z-]{0,5}creds[ =])[\"']?[^\\s:\"']{0,99}:(?!//)",
  ],
  ["smb[a-z]+|rpcclient", " (?:-U ?|--user=)[\"']?[^\\s%]{1,99}%"],
  ["lftp", " -u [\"']?[^\\s,]{1,99},"],
  ["sqlplus|(?:exp|imp)dp|sqlldr|rman", "^(?: -\\w+| target)* [\"']?\\w+/"],
  ["htpasswd", "^(?= (?:-\\w+ )*-\\w*b)(?: -\\w+(?: \\d+)?)+(?: \\S+){1,2} (?=\\S+ ?$)"],
  ["rabbitmqctl", " (?:add_user|change_password|authenticate_user) \\S+ "],
  ["wpa_passphrase|net user", '^ (?:"[^"]*"|\\S+) (?!/)'],
  ["net use", " /user:\\S+ (?!/)"],
  ["mc alias set", "^(?: \\S+){3} "],
  ["ConvertTo-SecureString", "^(?: -(?:String|AsPlainText|Force))* (?=[\"'])"],
  ["(?:vault|cargo|wandb) login", "^ (?=[^\\s=]*\\d\\S*(?: |$))"],
];

let programs: RegExp | undefined;
const leads: RegExp[] = [];

function findArguments(text: string, found: Found): void {
  programs ??= new RegExp(
    `(?<![\\w-])(?:${PROGRAMS.map(([name]) => `(${name})`).join("|")})(?:\\.exe)?(?= )`,
    "g",
  );
  /** How far each program's arguments have been read. */
  const read: number[] = [];
  for (const match of text.matchAll(programs)) {
    const row = match.findLastIndex(Boolean) - 1;
    const start = match.index + match[0].length;
    if (start < (read[row] ?? 0)) continue;
    const line = matchAt(
      /(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\\\r?\n|(?![;&] | \||&&)[^\n`]){0,2000}/y,
      text,
      start,
    )?.[0] ?? "";
    read[row] = start + line.length;
    for (
      const lead of line.matchAll(
        leads[row] ??= new RegExp(`(?:${PROGRAMS[row]?.[1]})(?![\\s-])`, "g"),
      )
    ) {
      const value = valueAt(text, start + lead.index + lead[0].length);
      if (!value || isStandIn(value.text) || isCommonWord(value.text)) continue;
      // A sentence in another script goes on after the flag that it mentions.
      const isProse = !value.quote && !looksSecret(value.text) && lead[0].endsWith(" ") &&
        !isAscii(value.text) && !/^ [!-~]+(?:\s|$)|^$/.test(text.slice(value.end, value.end + 40));
      if (isProse) continue;
      // `docker run --name mysql -p3306:3306` publishes a port.
      if (/^(?:[\d.]+:)+\d+(?:\/\w+)?$/.test(value.text)) continue;
      const host = /^(?:sqlplus|\w+dp|sqlldr|rman)/.test(match[0])
        ? value.text.lastIndexOf("@")
        : -1;
      found(
        value.start,
        host > 0 ? value.start + host : value.end,
        `a password given to ${match[0]}`,
      );
    }
  }
}

export function findInCommands(text: string, found: Found): void {
  const what = "a password";
  if (
    / (?:--?[a-zA-Z]|\/[pu])|pass[:w_]|sql|dp |rman |_(?:user|password) |net user|login |alias set|SecureS|snmp|(?:poetry|bundle) c| auth |setuser/i
      .test(text)
  ) {
    findArguments(text, found);
    findAll(
      text,
      / (?:-u|--user)(?<!(?:docker|podman|compose) (?:run|exec|create)\b.{0,200}) ["']?([\w.@-]{1,64}):(?!\1\b)([^\s"'`]+)/g,
      what,
      found,
      looksSecret,
    );
    // Any program's `-p` right after its user. To MySQL's, the next word is a database.
    findAll(
      text,
      / (?:-u|--user(?:name)?)(?<!(?:mysql|maria).{0,200}) \S{1,64} -p ["']?([^\s"'`]+)/g,
      what,
      found,
      (value) => looksSecret(value) && !/^[\d.:-]+(?:\/\w+)?$/.test(value),
    );
  }
  if (/identified/i.test(text)) {
    findAll(text, /\bidentified (?:with \w{1,40} )?by \\?["']([^\n"'\\]{1,512})/gi, what, found);
    findAll(text, /\bIDENTIFIED BY (\w[\w#$]{0,512})/g, what, found);
  }
  if (/(?:auth|credential|login|pdo|connect(?:ion)?)\w{0,5}[ =]{0,3}\(/i.test(text)) {
    // The string after a user's name, as in `auth=("name", "…")`.
    findAll(
      text,
      /(?:auth|credentials?|login|PDO|getConnection|mysqli?_connect)[ =]{0,3}\((?:[^\n(),]{1,200}, ?)?["'][^\s"']{1,99}["'], ?["']([^\n"']{1,512})(?=["'](?:\)|, ?["']\w+["']\)))/gi,
      what,
      found,
    );
  }
  // A line of `.pgpass`.
  if (/:(?:\d{4}|\*):/.test(text)) {
    findAll(
      text,
      /(?<![^\s"'])[a-z*\d][\w.*-]{0,99}:(?:[56]\d{3}|\*):[a-z*][\w-]{0,63}:[a-z][\w-]{0,63}:([^\s"']+)/gi,
      what,
      found,
    );
  }
}
