/** The alphabets and stop words of the languages that search knows, from the `stopword` package. */
// @ts-types="@types/stopword"
import * as lists from "stopword";
import { foldWord } from "./spelling.ts";

export interface Language {
  /** The ISO 639-1 code. */
  code: string;
  /** Matches a lower-case word that has only this language's letters. */
  alphabet: RegExp;
  /** Without diacritics. */
  stopWords: Set<string>;
}

/** Words in the published lists that name a subject in a software project. */
const SUBJECT_WORDS = new Set(
  `pod tag local logo final zero data datum startseite suche zeit recht rechte rechten ordnung
  sistema grupo nome numero area ano anos mes meses dia hora horas nivel ponto pontos posicao
  trabalho viagem maximo relacao forma falta parte beslut kunde nummer strana zpravy clanky`.split(
    /\s+/,
  ),
);

/**
 * The published lists of these languages lack the modal verbs and question words with which most
 * requests begin.
 */
const MISSING_WORDS: Record<string, string> = {
  es: `es son esta estan este esto estos estas esa hay ser fue era ha han he puede puedes pueden
    puedo podrias debe deben tiene tienen hace hacer quiero necesito yo favor nunca siempre solo
    todo todos cada antes despues ahora aqui algo unos unas sea`,
  fr:
    `peux peut peuvent pouvez pourrais dois doit doivent faut veux fait fais pourquoi comment quand
    quoi parce car si plus tout tous toutes ca elles jamais toujours avant apres chaque tres aussi
    comme stp plait`,
  it: `puoi puo posso possono potresti devi deve devono essere fare fa voglio cosa quando mai sempre
    solo ogni prima dopo senza favore`,
  nl: "kun kunt moeten mag mogen wordt waarom waar wanneer welke nooit alleen elke even graag",
  ru: "почему зачем можешь можете могу нужно должен должны пожалуйста который которые",
};

const latin = (letters: string): string => `a-z${letters}`;
const DEVANAGARI = "\\u0900-\\u097f";
const ARABIC = "\\u0620-\\u06d3";

/**
 * Each language's code, letters and stop words. A tie goes to the language that is listed first.
 */
const TABLE: [code: string, letters: string, stopWords: string[]][] = [
  ["es", latin("áéíóúüñ"), lists.spa],
  ["de", latin("äöüß"), lists.deu],
  ["fr", latin("àâæçéèêëîïôœùûü"), lists.fra],
  ["pt", latin("áàâãçéêíóôõú"), [...lists.por, ...lists.porBr]],
  ["it", latin("àèéìòù"), lists.ita],
  ["nl", latin("éëïöü"), lists.nld],
  ["sv", latin("åäöé"), lists.swe],
  ["tr", latin("çğıöşüâî"), lists.tur],
  ["pl", latin("ąćęłńóśźż"), lists.pol],
  ["cs", latin("áčďéěíňóřšťúůýž"), lists.ces],
  ["da", latin("æøåé"), lists.dan],
  ["nb", latin("æøåé"), lists.nob],
  ["fi", latin("äö"), lists.fin],
  ["hu", latin("áéíóöőúüű"), lists.hun],
  ["ro", latin("ăâîșşțţ"), lists.ron],
  ["ca", latin("àçéèíïóòúü"), lists.cat],
  ["id", latin(""), lists.ind],
  ["vi", latin("àáâãèéêìíòóôõùúýăđĩũơư\\u1ea0-\\u1ef9"), lists.vie],
  ["sk", latin("áäčďéíĺľňóôŕšťúýž"), lists.slk],
  ["sl", latin("čšž"), lists.slv],
  ["hr", latin("čćđšž"), lists.hrv],
  ["lt", latin("ąčęėįšųūž"), lists.lit],
  ["lv", latin("āčēģīķļņšūž"), lists.lav],
  ["et", latin("äöõüšž"), lists.est],
  ["gl", latin("áéíóúñ"), lists.glg],
  ["eu", latin("ñ"), lists.eus],
  ["ga", latin("áéíóú"), lists.gle],
  ["af", latin("êëéôï"), lists.afr],
  ["sw", latin(""), lists.swa],
  ["tl", latin("ñ"), lists.tgl],
  ["ru", "а-яё", lists.rus],
  ["uk", "а-щьюяґєії", lists.ukr],
  ["bg", "а-ъьюя", lists.bul],
  ["el", "\\u0370-\\u03ff", lists.ell],
  ["hy", "\\u0531-\\u0588", lists.hye],
  ["he", "\\u05d0-\\u05ea", lists.heb],
  ["ar", "\\u0620-\\u065f", lists.ara],
  ["fa", ARABIC, lists.fas],
  ["ur", ARABIC, lists.urd],
  ["hi", DEVANAGARI, lists.hin],
  ["mr", DEVANAGARI, lists.mar],
  ["bn", "\\u0980-\\u09ff", lists.ben],
  ["pa", "\\u0a00-\\u0a7f", lists.panGu],
  ["gu", "\\u0a80-\\u0aff", lists.guj],
  ["ta", "\\u0b80-\\u0bff", []],
];

const languagesByScript = new Map<boolean, Language[]>();

/** Returns the languages of the Latin alphabet, or all the others. */
export function languagesOf(isLatin: boolean): Language[] {
  const languages = languagesByScript.get(isLatin) ??
    TABLE.filter(([, letters]) => letters.startsWith("a-z") === isLatin).map((
      [code, letters, published],
    ) => {
      const words = [...published, ...MISSING_WORDS[code]?.split(/\s+/) ?? []].map(foldWord);
      return {
        code,
        alphabet: new RegExp(`^[${letters}]+$`),
        stopWords: new Set(words.filter((word) => !SUBJECT_WORDS.has(word))),
      };
    });
  languagesByScript.set(isLatin, languages);
  return languages;
}

/** Returns the stop words of Chinese, Japanese, Korean and Thai. */
export function unspacedStopWords(): string[] {
  return [lists.zho, lists.jpn, lists.kor, lists.tha].flat();
}
