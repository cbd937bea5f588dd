/**
 * Classifies a user's message with word lists: how much it says, and whether it starts, resumes or
 * corrects a task. The significant words are those left after stop words are removed.
 */
import {
  RESUME_WORDS,
  RESUME_WORDS_UNSPACED,
  STOP_WORDS,
  STOP_WORDS_UNSPACED,
  TASK_VERBS,
} from "./lexicon.ts";

export interface MessageClassification {
  /**
   * "filler" says nothing, a "remark" may adjust a task, and a "request" could be a task itself.
   */
  grade: "filler" | "remark" | "request";
  /** The significant words, cut to five letters so that the forms of one word are equal. */
  terms: string[];
  /**
   * Whether the message asks to continue earlier work. "plainly" is a bare "carry on". "perhaps"
   * also names a subject, which may or may not be the earlier one.
   */
  resumes?: "plainly" | "perhaps";
  /** Whether the message corrects or constrains the current work: "no, use the cache instead". */
  isCorrection: boolean;
  /** Whether the message opens with a verb such as "add" or "fix". */
  startsTask: boolean;
  /** Whether the message announces a new topic: "next, …", "something else". */
  changesTopic: boolean;
  isQuestion: boolean;
}

/** Lower-cases text and removes its accents. */
function foldCaseAndAccents(text: string): string {
  const lower = text.toLowerCase();
  return isAscii(lower)
    ? lower
    : lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

const isAscii = (text: string): boolean => !/[^ -~\s]/.test(text);
const anyOf = (list: string): RegExp => new RegExp(list.trim().split(/\s+/).join("|"), "g");

/**
 * "resume" asks to continue, and "stop" says nothing. A "verb" (of a task) and a "subject" are the
 * significant words.
 */
type WordKind = "resume" | "stop" | "verb" | "subject";

interface Lexicon {
  kinds: Map<string, WordKind>;
  /** Matches a word that starts with a listed prefix. Group 1 is set for a prefix of "resume". */
  prefixes: RegExp;
  taskVerbs: Set<string>;
}

/** Merges the word lists, so that judging a word takes one look-up and one pattern. */
function buildLexicon(): Lexicon {
  const wordsIn = (list: string): string[] => foldCaseAndAccents(list).split(/\s+/);
  const lists = {
    verb: wordsIn(TASK_VERBS),
    stop: wordsIn(STOP_WORDS),
    resume: wordsIn(RESUME_WORDS),
  };
  const kinds = new Map<string, WordKind>();
  for (const kind of ["verb", "stop", "resume"] as const) {
    for (const word of lists[kind]) kinds.set(word, kind);
  }
  const anyPrefix = (words: string[]): string =>
    words.filter((word) => word.endsWith("*")).map((word) => word.slice(0, -1)).join("|");
  const prefixes = new RegExp(`^(?:(${anyPrefix(lists.resume)})|${anyPrefix(lists.stop)})`);
  return { kinds, prefixes, taskVerbs: new Set(lists.verb) };
}

/** Built on first use, because most hooks classify no message. */
let lexicon: Lexicon | undefined;

function kindOfWord(word: string): WordKind {
  const { kinds, prefixes } = lexicon ??= buildLexicon();
  const [listedKind, prefix] = [kinds.get(word), prefixes.exec(word)];
  if (listedKind === "resume" || prefix?.[1]) {
    return /^continuous|^continent/.test(word) ? "stop" : "resume";
  }
  const isTrivial = word.length < 2 || (word.length === 2 && /\d\d/.test(word));
  return prefix || isTrivial ? "stop" : listedKind ?? "subject";
}

interface Clause {
  /** How many words the clause has. In Chinese and Korean, every two characters count as one. */
  words: number;
  /** How many of the words are significant. */
  significant: number;
  /** The significant words that are not the verb of a task. */
  subjects: string[];
  /** Whether the clause asks to continue. */
  resumes: boolean;
}

/**
 * Matches a path, an identifier, an address or an issue number. Any of them is a subject by itself.
 */
const SPECIFIC_NAME =
  /[a-z\d][/_.][a-z_]\w|[a-z]{2}[A-Z][a-z]|`[^`]+`|[#@]\w|\b[A-Z]{2,}-\d|\w\(\)/;
const RESUME_PHRASES =
  /\b(?:go (?:on|ahead)|keep (?:going|at it|working)|pick (?:\w+ )?up|take (?:it )?(?:over|from)|left off|where (?:were|was|did) (?:we|i|you)|what(?:'s| is) (?:left|next)|finish (?:it|up|this|that|what|the (?:rest|job|task|work)))\b/;
const CORRECTION_PHRASES = new RegExp(
  "^(?:no|nope|not|but|and|also|wait|stop|actually|oh|sorry|hmm|only|use|keep|leave|remember|revert|undo|" +
    "nein|aber|non|mais|pero|nao|nie|нет|но|не)(?![^\\s,.!:;-])|\\b(?:don'?t|do not|never|always|must|instead|" +
    "rather|make sure|ensure|should(?:n'?t| not)?|wrong|avoid|without|i meant?|i said|not what|prefer)\\b|" +
    "不要|不对|不是|必须|ないで|違う|ではなく|말고|하지 ?마",
);
/** Matches polite openings, such as "ok, thanks, could you". */
const LEAD_IN =
  /^(?:(?:ok(?:ay)?|good|great|nice|cool|perfect|thanks?(?: you)?|done|alright|right|so|please|(?:can|could|would) (?:you|we)|let'?s|i (?:want|need|would like)(?: you)? to|we need to)\b[\s,.!]*)+/;
const NEW_TOPIC_PHRASES =
  /^(?:now|next|then)\b|\b(?:(?:new|next|another|different|separate|second) (?:task|topic|feature|bug|issue|job)|something (?:else|different)|unrelated|separately|moving on|move on to|switch(?:ing)? (?:to|gears))\b|^(?:ahora|agora|maintenant|jetzt|als nachstes|теперь|接下来|现在|次に|次は|다음)/;

/** Only this much of a message is classified. */
const MAX_CLASSIFIED_LENGTH = 1500;

function analyseClause(clause: string): Clause {
  let resumes = RESUME_PHRASES.test(clause);
  let unspacedWords: string[] = [];
  let words: string[] = clause.match(/[a-z\d]+/g) ?? [];
  if (!isAscii(clause)) {
    const rest = clause.replace(anyOf(RESUME_WORDS_UNSPACED), () => (resumes = true, " "))
      .replace(anyOf(STOP_WORDS_UNSPACED), " ").replace(/[\u3040-\u309f]+/g, " ");
    const unspaced = /[\u30a0-\u30ff]{2,}|[\u3400-\u9fff\uac00-\ud7af]{1,2}|[\u0e00-\u0e7f]{1,5}/g;
    unspacedWords = (rest.match(unspaced) ?? []).filter(({ length }) => length > 1);
    words = rest.replace(unspaced, " ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  }
  let significant = unspacedWords.length;
  const subjects: string[] = [];
  for (const word of words) {
    const kind = kindOfWord(word);
    resumes ||= kind === "resume";
    if (kind === "verb" || kind === "subject") significant++;
    if (kind === "subject") subjects.push(word);
  }
  return {
    words: words.length + unspacedWords.length,
    significant,
    subjects: subjects.concat(unspacedWords),
    resumes,
  };
}

/**
 * Classifies a message. "ok thanks" is filler, "no, use tabs" is a correction, and "fix the login
 * redirect" is a request that starts a task.
 */
export function classifyMessage(message: string): MessageClassification {
  const text = message.slice(0, MAX_CLASSIFIED_LENGTH).replace(
    /\[(?:Image|Pasted text)[^\]]*\]/g,
    "",
  ).trim();
  const lower = foldCaseAndAccents(text).replaceAll("’", "'");
  const clauses = lower.split(/[,.;:!?](?:\s|$)|[\n，。、！？；—]| - | and | so /).map(
    analyseClause,
  );
  const significant = clauses.reduce((sum, { significant }) => sum + significant, 0);
  const terms = new Set<string>();
  for (const { subjects } of clauses) for (const word of subjects) terms.add(word.slice(0, 5));
  const words = clauses.reduce((sum, { words }) => sum + words, 0);
  const hasSpecificName = SPECIFIC_NAME.test(text);
  const opening = lower.replace(LEAD_IN, "");
  const changesTopic = NEW_TOPIC_PHRASES.test(opening);
  const verb = /^[a-z]+/.exec(
    opening.replace(/^(?:now|next|then)\b[\s,:]*/, "").replace(LEAD_IN, ""),
  );
  const startsTask = (lexicon ??= buildLexicon()).taskVerbs.has(verb?.[0] ?? "");
  const isCorrection = CORRECTION_PHRASES.test(lower) && !startsTask && !changesTopic;
  // The stop words of other languages are incomplete, so a bare "go on" can seem to say more.
  const isEnglish = /\b(?:the|with|to|of|and|on|for)\b/.test(lower);
  const isShort = !hasSpecificName && words <= 14;
  // The request to continue is plain if a clause says nothing else, or if the message is short.
  const resumes = startsTask || !clauses.some(({ resumes }) => resumes) ? undefined : (words < 60 &&
      clauses.some(({ resumes, significant }) => resumes && significant === 0)) ||
      (isShort && (!isEnglish || significant < 2))
    ? "plainly"
    : "perhaps";
  // Two unknown words may be a greeting in some language, unless the first is a known verb.
  const hasSubject = hasSpecificName || significant > 2 ||
    (significant === 2 && (startsTask || words > 2 || /[\u3040-\ud7af]/.test(lower)));
  const isFiller = significant === 0 || (!hasSpecificName && !isCorrection &&
    (resumes === "plainly"
      ? isShort && (!isEnglish || significant < 2)
      : !hasSubject && !startsTask && words < 4));
  return {
    grade: isFiller ? "filler" : hasSubject && resumes !== "plainly" ? "request" : "remark",
    terms: [...terms],
    resumes,
    isCorrection,
    startsTask,
    changesTopic,
    isQuestion: !startsTask &&
      (/[?？]\s*$/.test(text) ||
        /^(?:why|what|how|where|which|is|are|does|do we|did)\b/.test(opening)),
  };
}
