/** The words by which other languages name a secret, and link it to its value. */
import { SPACED } from "./scripts.ts";

/** Names that may be spelt in ASCII alone. Every text is searched for these, so they are few. */
export const ASCII_NAMES =
  "contrase[ñn]a|mot de passe|senha|kennwort|wachtwoord|haslo|heslo|salasana|passord|adgangskode|lozinka|geslo|sifre|parola|kata sandi(?:nya)?|clave|chave|jeton";

/** `~` stands for an ending of up to three letters, and `^` for the start of a word. */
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

let otherNames: RegExp | undefined;

/** Finds the names that are not ASCII. Its groups are those of `MEANINGS`. */
export function otherNamesPattern(): RegExp {
  const spaced = (words: string): string =>
    `(?:${
      words.replaceAll("~", `[${SPACED}]{0,3}`).replaceAll("^", `(?<![${SPACED}])`)
    })(?![${SPACED}])`;
  return otherNames ??= new RegExp(
    [
      `${spaced(PASSWORD)}|${PASSWORD_UNSPACED}`,
      SECRET_KEY,
      `${spaced(TOKEN)}|${TOKEN_UNSPACED}`,
      spaced(SECRET),
      spaced(KEY),
    ].map((group) => `(${group})`).join("|"),
    "gi",
  );
}

export const MEANINGS = ["password", "secret key", "token", "secret", "key"];

/** The English for a match of `ASCII_NAMES`. "Clave" and "parola" have everyday meanings too. */
export function meaningOfAscii(word: string): string {
  if (/^(?:clave|parola)/i.test(word)) return "secret";
  return /^chave/i.test(word) ? "key" : /^jeton/i.test(word) ? "token" : "password";
}

/** Words beside "key" or "token" that make it a secret's name, as in `API-ключ` or `clave de API`. */
export const isSecretKind = (around: string): boolean =>
  /api|secr[eè]t|geheim|секретн|приватн|доступ|访问|アクセス|액세스/i.test(around);

/** "Is", between spaces. */
export const COPULAS =
  "ist|lautet|es|era|est|c'est|é|è|är|er|je|jest|(?<=alasana )on|este|adalah|là|это|це|будет|був|был|теперь|είναι|هي|هو|היא|הוא";

/** "Is" and "was changed to", and the particles that mark a topic or an object, without spaces. */
export const UNSPACED_LINKS =
  "(?:已经|已經|应该|默认|現在|现在|[已就都也还被]){0,2}(?:是|(?:重置|设置|設定|修改|更新|[改换設设])?[为為成])|[はをが]、?|[은는을를이가]|[\\u0e00-\\u0e7f ]{0,30}คือ";

/** "As", as in "use X as the password". */
export const AS = "as|for|als|como|comme|come|jako|som|как|як|в качестве";

/** What follows a value that comes first in Chinese, Japanese and Korean, up to its name. */
export const UNSPACED_BEFORE =
  "(?:就?是|作[为為]|[当當]作?|[がをは]|[이가을를])[ \\u30a0-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7afのAPI]{0,10}";

/** Words that make a number in Chinese, Japanese or Korean a measure, as in "at least 12". */
export const isMeasure = (text: string): boolean =>
  /[至最长長期第共约約超于於过過度数數必需不用]|최[소대]|อย่างน้อย|\d ?[个個位秒分天次年月日文桁字자초]/
    .test(text);
