/** Word lists for languages other than English: names of secrets, and words such as "is". */
import { SPACED_LETTERS } from "./writing_systems.ts";

/**
 * Words for "password", "key" and "token" that can be spelt in ASCII alone. Every text is searched
 * for them, so the list is short.
 */
export const ASCII_FOREIGN_NAMES =
  "contrase[ñn]a|mot de passe|senha|kennwort|wachtwoord|haslo|heslo|salasana|passord|adgangskode|lozinka|geslo|sifre|parola|kata sandi(?:nya)?|clave|chave|jeton";

// The next lists are regular expression alternatives with two shorthands: `~` is an ending of up to
// three letters, and `^` is the start of a word. The `_UNSPACED` lists and `SECRET_KEY` are matched
// even when a letter follows.
const PASSWORD =
  "hasł~|lösenord~|jelsz[óa]~|şifre~|parolă|slaptažod~|lykilorð|mật khẩu|парол[ьяюеіа]м?|лозинка|құпия ?сөз|κωδικ[όο]ς?(?: πρόσβασης)?|συνθηματικό|كلم[ةه] (?:ال)?(?:مرور|سر)|رمز عبور|گذرواژه|پسورد|پاس ?ورڈ|סיסמ[הא]|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|పాస్\\u200c?వర్డ్|პაროლი|գաղտնաբառը?|የይለፍ ቃል";
const PASSWORD_UNSPACED =
  "密[码碼]|口令|パスワード|パスフレーズ|暗証番号|비밀 ?번호|패스워드|암호(?!화)|비번|รหัสผ่าน|ລະຫັດຜ່ານ|ពាក្យសម្ងាត់|စကားဝှက်";
const SECRET_KEY =
  "[密秘私][钥鑰]|金鑰|秘密鍵|(?:シークレット|アクセス)キー|(?:비밀|시크릿|액세스) ?키";
const TOKEN = "^токен~|توكن|توکن|رمز الوصول|טוקן|אסימון|टोकन|mã thông báo|διακριτικό";
const TOKEN_UNSPACED = "令牌|權杖|トークン|토큰|โทเค็?น";
const SECRET = "^секрет(?:ом|а)?|シークレット|시크릿";
const KEY =
  "^ключ(?:ом|а)?|^clé|schlüssel|κλειδί|مفتاح|کلید|מפתח|कुंजी|^khóa|(?<![ァ-ー])キー(?![ァ-ー])|(?<![가-힣])키(?=[는를가\\s:])|คีย์";

let cachedNamesPattern: RegExp | undefined;

/** Returns the pattern for non-ASCII names. Capture group N + 1 means `GROUP_MEANINGS[N]`. */
export function nonAsciiNamesPattern(): RegExp {
  const asWholeWord = (words: string): string =>
    `(?:${
      words.replaceAll("~", `[${SPACED_LETTERS}]{0,3}`).replaceAll("^", `(?<![${SPACED_LETTERS}])`)
    })(?![${SPACED_LETTERS}])`;
  return cachedNamesPattern ??= new RegExp(
    [
      `${asWholeWord(PASSWORD)}|${PASSWORD_UNSPACED}`,
      SECRET_KEY,
      `${asWholeWord(TOKEN)}|${TOKEN_UNSPACED}`,
      asWholeWord(SECRET),
      asWholeWord(KEY),
    ].map((group) => `(${group})`).join("|"),
    "gi",
  );
}

/** The English meaning of each capture group of `nonAsciiNamesPattern`. */
export const GROUP_MEANINGS = ["password", "secret key", "token", "secret", "key"];

/**
 * Translates a match of `ASCII_FOREIGN_NAMES` to English. "Clave" and "parola" also have everyday
 * meanings, so they become the ambiguous name "secret".
 */
export function translateAsciiName(word: string): string {
  if (/^(?:clave|parola)/i.test(word)) return "secret";
  return /^chave/i.test(word) ? "key" : /^jeton/i.test(word) ? "token" : "password";
}

/** Whether the text around "key" or "token" makes it a secret: `API-ключ`, `clave de API`. */
export const hasSecretQualifier = (around: string): boolean =>
  /api|secr[eè]t|geheim|секретн|приватн|доступ|访问|アクセス|액세스/i.test(around);

/** Words for "is", in languages that put spaces between words. */
export const WORDS_FOR_IS =
  "ist|lautet|es|era|est|c'est|é|è|är|er|je|jest|(?<=alasana )on|este|adalah|là|это|це|будет|був|был|теперь|είναι|هي|هو|היא|הוא";

/**
 * Words for "is" and "was changed to", and topic and object particles, in Chinese, Japanese, Korean
 * and Thai. No space need surround them.
 */
export const UNSPACED_LINKS =
  "(?:已经|已經|应该|默认|現在|现在|[已就都也还被]){0,2}(?:是|(?:重置|设置|設定|修改|更新|[改换設设])?[为為成])|[はをが]、?|[은는을를이가]|[\\u0e00-\\u0e7f ]{0,30}คือ";

/** Words for "as", as in "use X as the password". */
export const WORDS_FOR_AS = "as|for|als|como|comme|come|jako|som|как|як|в качестве";

/** The text between a value and a later name in Chinese, Japanese or Korean: the 作为 of "用X作为密码". */
export const UNSPACED_LINKS_BEFORE_NAME =
  "(?:就?是|作[为為]|[当當]作?|[がをは]|[이가을를])[ \\u30a0-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7afのAPI]{0,10}";

/**
 * Whether Chinese, Japanese, Korean or Thai text makes a number a quantity, as "at least 12" does.
 */
export const isQuantity = (text: string): boolean =>
  /[至最长長期第共约約超于於过過度数數必需不用]|최[소대]|อย่างน้อย|\d ?[个個位秒分天次年月日文桁字자초]/
    .test(text);
