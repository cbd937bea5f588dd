/**
 * The words and endings that are common in requests on any subject, in the languages whose stop
 * words leave out too many of them. Only prompts lose these words, so search still finds them.
 */
import lists from "stopwords-iso" with { type: "json" };
import { foldWord } from "./spelling.ts";

/** Words in the published lists that name a subject in a software project. */
const SUBJECT_WORDS = `вид вопрос время год город день деньги дом имя книга комната машина место
  минута окно путь процентов ряд слово страна час kaynak iş 本地`.split(/\s+/);

/** Each language's published list, and the words that the list lacks. */
const WORDS: Record<string, [published: string[], missing: string]> = {
  el: [
    lists.el,
    `γιατί επειδή εδώ ήδη δηλαδή μπορείς μπορείτε μπορώ μπορούμε θέλω θέλουμε χρειάζεται
    χρειάζονται χρειάζομαι χρειαζόμαστε κάνε κάνεις κάνουμε παρακαλώ πάντα`,
  ],
  ru: [lists.ru, "давай давайте поэтому нужен нужна нужны должна можем стоит следует необходимо"],
  tr: [
    lists.tr,
    "asla gerekli gerekiyor gerekir lazım yüzden zaman şimdi hemen misin musun lütfen",
  ],
  uk: [
    lists.uk,
    `можна може можеш можете можемо можу треба слід варто потрібно потрібен потрібна потрібне
    потрібні необхідно повинен повинна повинні має мають маємо буде будуть будемо будь ласка тому
    чому навіщо щоб якщо бо оскільки адже проте однак або ані вже ще тільки лише просто дуже зараз
    тепер потім тоді ніколи після перед через між ця ці цю цього цієї цих цьому яка яке які мені
    нас наш щось усе усі всі теж тут там хочу зроби зробити давайте`,
  ],
};

/**
 * "Must", "should", "may", "never" and "always" in further languages. The titles of rules are full
 * of these words, and the stop words lack some.
 */
const MODAL_WORDS: Record<string, string> = {
  ar: "يجب ينبغي يمكن يمكنك يجوز عدم أبدا دائما الأفضل لذلك ولذلك",
  cs: "musí musíme nesmí nesmíme měl měla měli lze nelze nikdy vždy vždycky",
  de: "müsste sollten könnten darf dürfen niemals immer",
  es: "debería deberían debemos podemos tenemos jamás",
  fa: "باید نباید شود شوند کنیم باشد باشیم است بهتر هرگز همیشه بنابراین لطفا",
  fi: "pitää pidä pitäisi täytyy saa voi voit voitko kannattaa älä koskaan aina",
  fr: "faudrait vaut vaudrait mieux devrait devraient devons pouvons vraiment déjà donc",
  he: "צריך חייב חייבים אסור אפשר לעולם תמיד",
  it: "bisogna dobbiamo possiamo dovrebbe dovrebbero vanno",
  nb: "må bør burde skal aldri alltid",
  pl: "trzeba należy wolno musi muszą musimy powinien powinna powinno powinny nigdy zawsze",
  vi: "không bao giờ phải cần nên luôn đừng hãy chúng ta",
};

const commonWords = new Map<string, Set<string>>();

export function isCommonWord(word: string, language: string): boolean {
  const [published = [], missing = MODAL_WORDS[language] ?? ""] = WORDS[language] ?? [];
  const words = commonWords.get(language) ?? new Set(
    [...published, ...missing.split(/\s+/)].filter((each) => !SUBJECT_WORDS.includes(each))
      .map(foldWord),
  );
  commonWords.set(language, words);
  return words.has(foldWord(word));
}

const UNSPACED_GRAMMAR = new RegExp(
  [
    // Chinese words, longest first. A single character is as often part of a longer word.
    ...lists.zh.filter((word) =>
      /^[\u4e00-\u9fff]{2,}$/.test(word) && !SUBJECT_WORDS.includes(word)
    )
      .sort((a, b) => b.length - a.length),
    "不?(?:需要|应该|必须|可以|可能)|不[要能会用]|没有|一下|一定|现在|已经|帮我|看看|麻烦|[之以][前后]|[的了吗呢吧]",
    // Japanese writes its grammar in hiragana. The first of a run may complete a word, as in 消す.
    "(?<=[ぁ-ん])[ぁ-ん]+|必要|場合|お願い",
    // Korean polite endings, "do" and "become" after a noun, and auxiliary words.
    "[가-힣]?(?:니다|니까|세요)|(?<=[가-힣]{2})[하해했되돼됐][가-힣]+",
    // Korean particles.
    "(?<=[가-힣]{2})(?:(?:으로|에서|에게|부터|까지|에)[는도]?|[은는을를])(?![가-힣])",
    "(?<![가-힣])(?:[있없않못싶했됐돼것좋]|되[는면어지나]|해[야요서주줘]|하[는면고지기려]|말[고아]|같[은이아]|" +
    "그[래러런렇리]|이[거것런렇]|때문|필요|위해|어떻|왜냐|절대|항상|반드시)[가-힣]*",
  ].join("|"),
  "g",
);

/**
 * Blanks the grammar of Chinese, Japanese and Korean. These scripts are matched by character pairs,
 * so one common phrase would count as several shared words: 수정해야 합니다 keeps only 수정.
 */
export const withoutUnspacedGrammar = (text: string): string => text.replace(UNSPACED_GRAMMAR, " ");
