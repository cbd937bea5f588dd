/**
 * Guesses which setting an unknown key in `config.yaml` was meant to be. Loaded only if there is
 * such a key.
 */
import { distance } from "fastest-levenshtein";
import { isFields } from "../system/json.ts";

/** The names that other tools use for these settings. */
const SYNONYMS: Record<string, RegExp> = {
  ignore: /exclu|(?:deny|block|black)list/,
  capture: /^(?:(?:dis|en)abled?|off|paused?|record(?:ing)?)$/,
};

function resembles(key: string, setting: string): boolean {
  const words = key.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase().split(/[^a-z]+/);
  const wanted = setting.toLowerCase();
  const sortedLetters = (text: string): string => [...text].sort().join("");
  return [words.join(""), ...words].some((word) =>
    distance(word, wanted) <= (wanted.length > 4 ? 2 : 1) ||
    sortedLetters(word) === sortedLetters(wanted) ||
    (wanted.length > 4 && word.includes(wanted.slice(0, -1))) || SYNONYMS[setting]?.test(word)
  );
}

/** Returns the first of `settings` that resembles the unknown key or a key nested under it. */
export function guessIntendedSetting(
  key: string,
  value: unknown,
  settings: string[],
): string | undefined {
  const keys = [key, ...isFields(value) ? Object.keys(value) : []];
  return settings.find((setting) => keys.some((key) => resembles(key, setting)));
}
