/** Worst-case inputs for the redactor: the texts on which its patterns do the most work. */

/**
 * The starts of the redactor's patterns, separated by `¦`. Each start is repeated to make one
 * input. `⏎` stands for a line break.
 */
const PATTERN_STARTS =
  `eyJ¦eyJaaaaaaaaa-¦sk-¦SG.¦://¦://a:¦://a:b¦?sig=¦token¦token=¦token="¦token=$a¦password ¦password:\\¦
password: a.¦password="""¦<password>¦password {¦KEY_¦_key¦key=a/¦bearer ¦authorization:¦cookie: a=¦
 -u a¦ -u a -p ¦mysql ¦mysql -p¦curl "¦htpasswd -b ¦echo a stdin ¦auth("a",¦a:5432:¦a:a@tcp¦
<private>¦<private ¦-----BEGIN PRIVATE KEY----- ¦value: a name: key¦password=A_¦sudo -S <<<¦pw=[[¦ ¦
密码¦密码：¦密码是¦密码是「¦密码是a1¦a1是密码¦пароль ¦пароль от a ¦пароль: «¦password:⏎¦password⏎⏎¦
password:⏎\`\`\`⏎¦password for a ¦password is a ¦password is **¦a1 is the password ¦use a as password ¦
passphrase: abc ¦passphrase is ¦password,¦password,a⏎¦|password¦|password|a|⏎¦"password",¦password  a⏎¦
password\t¦secret set ¦secret set a=¦secrets set A "¦secret set a --body ¦secret set a <<A⏎¦echo a|¦
echo "a" | gh secret set a ¦echo "¦passwd <<<¦git config a.token ¦setx ¦put-parameter --value ¦
password Aa1! ¦password a1 ¦ Пароль41¦password passphrase a ¦bundle config a.a ¦openssl passwd -a `
    .replaceAll("\n", "").split("¦");

/** Inputs that consist of a prefix, written once, and a text that is repeated after the prefix. */
const PREFIXED_REPEATS: [start: string, repeated: string][] = [
  ["password:", "⏎"],
  ["password:⏎", " "],
  ["password is ", "a"],
  ["password is ", "a-"],
  ["密码是", "天"],
  ["密码是", "天1"],
  ["passphrase: ", "abc "],
  ["API keys:⏎", "Zq7xK2mP9vL4nR8tW3yB⏎"],
  ["user,password⏎", "a,b⏎"],
  ["user,password⏎", '"'],
  ["user,password⏎a,", " "],
  ["| password |⏎|", " "],
  ["| a | password |⏎| a | ", "*"],
  ["| a | password |⏎|", "-"],
  ["gh secret set a ", '"'],
  ["gh secret set a <<A⏎", "a⏎"],
];

/** Functions that each return a worst-case text of about `size` characters. */
export const WORST_INPUTS: ((size: number) => string)[] = [
  ...PATTERN_STARTS.map((opening) => ["", opening] as const),
  ...PREFIXED_REPEATS,
].map(([start, repeated]) => (size) =>
  (start + repeated.repeat(size / repeated.length)).replaceAll("⏎", "\n")
);
