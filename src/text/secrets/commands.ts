/** Finds passwords that programs and functions take by position or after a one-letter flag. */
import { isAscii } from "./writing_systems.ts";
import {
  isPlaceholder,
  looksSecret,
  matchAt,
  readValueAt,
  reportMatches,
  type ReportSecret,
} from "./values.ts";
import { isCommonWord } from "./words.ts";

/**
 * Each row has a pattern for program names, and a pattern for the text just before the password in
 * the program's arguments. A flag that spells out its purpose, such as `--password`, is not listed:
 * the rules for named secrets find it.
 */
const PASSWORD_ARGUMENTS: [program: string, lead: string][] = [
  // mysqladmin password fake1234
  ["mysqladmin|mariadb-admin", " (?:-p|password )"],
  // mysql -pfake1234
  ["mysql\\w*|mariadb(?:-\\w+)?|mycli|mydumper|7z[az]?|(?:un)?rar", " -h?p"],
  // sshpass -p fake1234
  ["sshpass", "^(?: -[ev])* -p ?"],
  // docker login -p fake1234
  [
    "(?:docker|npm|podman|buildah|skopeo|nerdctl|oras|crane|registry|acr|oc|az|cf|fly|argocd) login|mongo(?:sh|dump|restore|export|import|stat|top)?|cqlsh|cypher-shell|rabbitmqadmin|twine|beeline|user(?:add|mod)|xfreerdp|rdesktop|\\w+-keychain",
    " (?:-p[ =]?|/p:)",
  ],
  // sqlcmd -P fake1234
  ["sqlcmd|mssql-\\w+|bcp|[iot]sql|mosquitto_\\w+|ipmitool|(?:un)?zip|security import", " -P ?"],
  // redis-cli -a fake1234
  ["(?:redis|valkey|keydb)-(?:cli|benchmark)", " (?:-a|AUTH|auth) "],
  // ldapsearch -w fake1234
  ["ldap[a-z]+|add-(?:generic|internet)-password", " -w ?"],
  // ACL SETUSER alice >fake1234
  ["SETUSER|setuser", " [\"']?>"],
  // ssh-keygen -N fake1234
  ["ssh-keygen", " -[NP] "],
  // openssl passwd -6 fake1234
  ["openssl passwd|mkpasswd", "^(?: -(?:salt|m) \\S+| -\\w+)* (?=\\S+ ?$)"],
  // openssl enc -pass pass:fake1234
  ["openssl", " (?:-k |[\"']?pass:)"],
  // bundle config gems.example.com alice:fake1234
  ["bundle config", " [\\w-]+(?:\\.[\\w-]+){1,9} [^\\s:]{1,99}:(?!//)"],
  // cmdkey /pass:fake1234
  ["cmdkey", " /pass:"],
  // poetry config http-basic.internal alice fake1234
  ["poetry config", " (?:pypi-token\\.\\S+|http-basic\\.\\S+ \\S+) "],
  // snmpwalk -c fake1234
  ["snmp[a-z]+", " -[cAX] "],
  // snmp-server community fake1234
  ["snmp-server community", "^ "],
  // plink -pw fake1234
  ["plink|pscp|putty", " -pw "],
  // nuget push app.nupkg -k fake1234
  ["nuget push", " -k "],
  // signtool sign /p fake1234
  ["signtool|schtasks|psexec", " [/-]r?p "],
  // curl -u alice:fake1234
  [
    "curl|https?|xh|ab|etcdctl|skopeo|podman",
    " (?:-[a-zA-Z]{0,4}[uU] ?|-[aA] |--(?:proxy-)?user[ =]|--auth[ =]|--[a-z-]{0,5}creds[ =])[\"']?[^\\s:\"']{0,99}:(?!//)",
  ],
  // smbclient -U alice%fake1234
  ["smb[a-z]+|rpcclient", " (?:-U ?|--user=)[\"']?[^\\s%]{1,99}%"],
  // lftp -u alice,fake1234
  ["lftp", " -u [\"']?[^\\s,]{1,99},"],
  // sqlplus alice/fake1234@orders
  ["sqlplus|(?:exp|imp)dp|sqlldr|rman", "^(?: -\\w+| target)* [\"']?\\w+/"],
  // htpasswd -b users.txt alice fake1234
  ["htpasswd", "^(?= (?:-\\w+ )*-\\w*b)(?: -\\w+(?: \\d+)?)+(?: \\S+){1,2} (?=\\S+ ?$)"],
  // rabbitmqctl add_user alice fake1234
  ["rabbitmqctl", " (?:add_user|change_password|authenticate_user) \\S+ "],
  // net user alice fake1234
  ["wpa_passphrase|net user", '^ (?:"[^"]*"|\\S+) (?!/)'],
  // net use Z: /user:alice fake1234
  ["net use", " /user:\\S+ (?!/)"],
  // mc alias set local https://example.com alice fake1234
  ["mc alias set", "^(?: \\S+){3} "],
  // ConvertTo-SecureString "fake1234"
  ["ConvertTo-SecureString", "^(?: -(?:String|AsPlainText|Force))* (?=[\"'])"],
  // vault login fake1234
  ["(?:vault|cargo|wandb) login", "^ (?=[^\\s=]*\\d\\S*(?: |$))"],
];

let programPattern: RegExp | undefined;
const prefixPatterns: RegExp[] = [];

/** Finds the passwords in the arguments of the programs in `PASSWORD_ARGUMENTS`. */
function findPasswordArguments(text: string, report: ReportSecret): void {
  programPattern ??= new RegExp(
    `(?<![\\w-])(?:${PASSWORD_ARGUMENTS.map(([name]) => `(${name})`).join("|")})(?:\\.exe)?(?= )`,
    "g",
  );
  /** For each row of the table, the offset up to which arguments have been scanned. */
  const scannedUntil: number[] = [];
  for (const match of text.matchAll(programPattern)) {
    const row = match.findLastIndex(Boolean) - 1;
    const start = match.index + match[0].length;
    if (start < (scannedUntil[row] ?? 0)) continue;
    // The program's arguments, up to the end of the line or the next `;`, `&`, `|` or `&&`.
    const argumentText = matchAt(
      /(?:"[^"\n]{0,500}"|'[^'\n]{0,500}'|\\\r?\n|(?![;&] | \||&&)[^\n`]){0,2000}/y,
      text,
      start,
    )?.[0] ?? "";
    scannedUntil[row] = start + argumentText.length;
    for (
      const prefix of argumentText.matchAll(
        prefixPatterns[row] ??= new RegExp(`(?:${PASSWORD_ARGUMENTS[row]?.[1]})(?![\\s-])`, "g"),
      )
    ) {
      const value = readValueAt(text, start + prefix.index + prefix[0].length);
      if (!value || isPlaceholder(value.text) || isCommonWord(value.text)) continue;
      // A non-ASCII sentence may mention a flag, and then the next word is not a password.
      const isProse = !value.quote && !looksSecret(value.text) && prefix[0].endsWith(" ") &&
        !isAscii(value.text) && !/^ [!-~]+(?:\s|$)|^$/.test(text.slice(value.end, value.end + 40));
      if (isProse) continue;
      // `docker run --name mysql -p3306:3306` publishes a port.
      if (/^(?:[\d.]+:)+\d+(?:\/\w+)?$/.test(value.text)) continue;
      // Oracle's tools take `user/password@host`. The host is not redacted.
      const hostOffset = /^(?:sqlplus|\w+dp|sqlldr|rman)/.test(match[0])
        ? value.text.lastIndexOf("@")
        : -1;
      report(
        value.start,
        hostOffset > 0 ? value.start + hostOffset : value.end,
        `a password given to ${match[0]}`,
      );
    }
  }
}

/** Reports the passwords in command lines, SQL statements, login calls and `.pgpass` lines. */
export function findInCommands(text: string, report: ReportSecret): void {
  const description = "a password";
  // A cheap test first, so that most texts never compile the large pattern.
  if (
    / (?:--?[a-zA-Z]|\/[pu])|pass[:w_]|sql|dp |rman |_(?:user|password) |net user|login |alias set|SecureS|snmp|(?:poetry|bundle) c| auth |setuser/i
      .test(text)
  ) {
    findPasswordArguments(text, report);
    // Any program, as in `deploy -u alice:fake1234`, but not the user and group of `docker run -u`.
    reportMatches(
      text,
      / (?:-u|--user)(?<!(?:docker|podman|compose) (?:run|exec|create)\b.{0,200}) ["']?([\w.@-]{1,64}):(?!\1\b)([^\s"'`]+)/g,
      description,
      report,
      looksSecret,
    );
    // Any program, as in `deploy -u alice -p fake1234`. For MySQL, that word is a database.
    reportMatches(
      text,
      / (?:-u|--user(?:name)?)(?<!(?:mysql|maria).{0,200}) \S{1,64} -p ["']?([^\s"'`]+)/g,
      description,
      report,
      (value) => looksSecret(value) && !/^[\d.:-]+(?:\/\w+)?$/.test(value),
    );
  }
  if (/identified/i.test(text)) {
    // SQL: `IDENTIFIED BY 'fake1234'`, and the same without quotes.
    reportMatches(
      text,
      /\bidentified (?:with \w{1,40} )?by \\?["']([^\n"'\\]{1,512})/gi,
      description,
      report,
    );
    reportMatches(text, /\bIDENTIFIED BY (\w[\w#$]{0,512})/g, description, report);
  }
  if (/(?:auth|credential|login|pdo|connect(?:ion)?)\w{0,5}[ =]{0,3}\(/i.test(text)) {
    // The string after a user name, as in `auth=("alice", "fake1234")`.
    reportMatches(
      text,
      /(?:auth|credentials?|login|PDO|getConnection|mysqli?_connect)[ =]{0,3}\((?:[^\n(),]{1,200}, ?)?["'][^\s"']{1,99}["'], ?["']([^\n"']{1,512})(?=["'](?:\)|, ?["']\w+["']\)))/gi,
      description,
      report,
    );
  }
  // A line of `.pgpass`, such as `localhost:5432:orders:alice:fake1234`.
  if (/:(?:\d{4}|\*):/.test(text)) {
    reportMatches(
      text,
      /(?<![^\s"'])[a-z*\d][\w.*-]{0,99}:(?:[56]\d{3}|\*):[a-z*][\w-]{0,63}:[a-z][\w-]{0,63}:([^\s"']+)/gi,
      description,
      report,
    );
  }
}
