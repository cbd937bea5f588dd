/**
 * Classifies a user's message with word lists: how much it says, and whether it starts, resumes or
 * corrects a task. The significant words are those left after stop words are removed.
 */
import { EMPTY, EMPTY_UNSPACED, RESUMING, RESUMING_UNSPACED, STARTING } from "./lexicon.ts";

export interface Substance {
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
  steers: boolean;
  /** Whether the message opens with a verb such as "add" or "fix". */
  starts: boolean;
  /** Whether the message announces a new topic: "next, …", "something else". */
  turns: boolean;
  asks: boolean;
}

/** Returns a test of whether a word is in a word list. An entry that ends in `*` is a prefix. */
function matcher(list: string): (word: string) => boolean {
  const words = plain(list);
  const whole = new Set(words.split(/\s+/));
  const stems = new RegExp(`^(?:${words.match(/\S+(?=\*)/g)?.join("|") ?? "(?!)"})`);
  return (word) => whole.has(word) || stems.test(word);
}

/** Lower-cases text and removes its accents. */
function plain(text: string): string {
  const lower = text.toLowerCase();
  return isAscii(lower)
    ? lower
    : lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

const isAscii = (text: string): boolean => !/[^ -~\s]/.test(text);
const anyOf = (list: string): RegExp => new RegExp(list.trim().split(/\s+/).join("|"), "g");

/** Built on first use, because most hooks classify no message. */
let lexicon: Record<"isEmpty" | "isResuming" | "isStarting", (word: string) => boolean> | undefined;

/**
 * Matches a path, an identifier, an address or an issue number. Any of them is a subject by itself.
 */
const NAME = /[a-z\d][/_.][a-z_]\w|[a-z]{2}[A-Z][a-z]|`[^`]+`|[#@]\w|\b[A-Z]{2,}-\d|\w\(\)/;
const GOING_ON =
  /\b(?:go (?:on|ahead)|keep (?:going|at it|working)|pick (?:\w+ )?up|take (?:it )?(?:over|from)|left off|where (?:were|was|did) (?:we|i|you)|what(?:'s| is) (?:left|next)|finish (?:it|up|this|that|what|the (?:rest|job|task|work)))\b/;
const STEERING = new RegExp(
  "^(?:no|nope|not|but|and|also|wait|stop|actually|oh|sorry|hmm|only|use|keep|leave|remember|revert|undo|" +
    "nein|aber|non|mais|pero|nao|nie|нет|но|не)(?![^\\s,.!:;-])|\\b(?:don'?t|do not|never|always|must|instead|" +
    "rather|make sure|ensure|should(?:n'?t| not)?|wrong|avoid|without|i meant?|i said|not what|prefer)\\b|" +
    "不要|不对|不是|必须|ないで|違う|ではなく|말고|하지 ?마",
);
/** Matches polite openings, such as "ok, thanks, could you". */
const LEAD_IN =
  /^(?:(?:ok(?:ay)?|good|great|nice|cool|perfect|thanks?(?: you)?|done|alright|right|so|please|(?:can|could|would) (?:you|we)|let'?s|i (?:want|need|would like)(?: you)? to|we need to)\b[\s,.!]*)+/;
const NEW_SUBJECT =
  /^(?:now|next|then)\b|\b(?:(?:new|next|another|different|separate|second) (?:task|topic|feature|bug|issue|job)|something (?:else|different)|unrelated|separately|moving on|move on to|switch(?:ing)? (?:to|gears))\b|^(?:ahora|agora|maintenant|jetzt|als nachstes|теперь|接下来|现在|次に|次は|다음)/;

/** Only this much of a message is classified. */
const READ = 1500;

/**
 * Returns a clause's word count and significant words, and whether it asks to continue. In Chinese
 * and Korean, every two characters count as one word.
 */
function tellingIn(clause: string): { words: number; telling: string[]; resumes: boolean } {
  const { isEmpty, isResuming } = lexicon!;
  let resumes = GOING_ON.test(clause);
  let pairs: string[] = [];
  let words: string[] = clause.match(/[a-z\d]+/g) ?? [];
  if (!isAscii(clause)) {
    const rest = clause.replace(anyOf(RESUMING_UNSPACED), () => (resumes = true, " "))
      .replace(anyOf(EMPTY_UNSPACED), " ").replace(/[\u3040-\u309f]+/g, " ");
    const unspaced = /[\u30a0-\u30ff]{2,}|[\u3400-\u9fff\uac00-\ud7af]{1,2}|[\u0e00-\u0e7f]{1,5}/g;
    pairs = (rest.match(unspaced) ?? []).filter(({ length }) => length > 1);
    words = rest.replace(unspaced, " ").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  }
  resumes ||= words.some((word) => isResuming(word) && !/^continuous|^continent/.test(word));
  const telling = words.filter((word) =>
    word.length > 1 && !/^\d{1,2}$/.test(word) && !isEmpty(word) && !isResuming(word)
  );
  return { words: words.length + pairs.length, telling: [...telling, ...pairs], resumes };
}

/**
 * Classifies a message. "ok thanks" is filler, "no, use tabs" is a correction, and "fix the login
 * redirect" is a request that starts a task.
 */
export function weigh(message: string): Substance {
  lexicon ??= {
    isEmpty: matcher(EMPTY),
    isResuming: matcher(RESUMING),
    isStarting: matcher(STARTING),
  };
  const text = message.slice(0, READ).replace(/\[(?:Image|Pasted text)[^\]]*\]/g, "").trim();
  const lower = plain(text).replaceAll("’", "'");
  const clauses = lower.split(/[,.;:!?](?:\s|$)|[\n，。、！？；—]| - | and | so /).map(tellingIn);
  const telling = clauses.flatMap(({ telling }) => telling);
  const words = clauses.reduce((sum, { words }) => sum + words, 0);
  const hasName = NAME.test(text);
  const opening = lower.replace(LEAD_IN, "");
  const turns = NEW_SUBJECT.test(opening);
  const verb = /^[a-z]+/.exec(
    opening.replace(/^(?:now|next|then)\b[\s,:]*/, "").replace(LEAD_IN, ""),
  );
  const starts = lexicon.isStarting(verb?.[0] ?? "");
  const steers = STEERING.test(lower) && !starts && !turns;
  // The stop words of other languages are incomplete, so a bare "continue" can seem to say more.
  const isEnglish = /\b(?:the|with|to|of|and|on|for)\b/.test(lower);
  const isShort = !hasName && words <= 14;
  const resumes = starts || !clauses.some(({ resumes }) => resumes)
    ? undefined
    : (words < 60 && clauses.some(({ resumes, telling }) => resumes && telling.length === 0)) ||
        (isShort && (!isEnglish || telling.length < 2))
    ? "plainly"
    : "perhaps";
  // Two unknown words may be a greeting in some language, unless the first is a known verb.
  const hasSubject = hasName || telling.length > 2 ||
    (telling.length === 2 && (starts || words > 2 || /[\u3040-\ud7af]/.test(lower)));
  const isFiller = telling.length === 0 || (!hasName && !steers &&
    (resumes === "plainly"
      ? isShort && (!isEnglish || telling.length < 2)
      : !hasSubject && !starts && words < 4));
  return {
    grade: isFiller ? "filler" : hasSubject && resumes !== "plainly" ? "request" : "remark",
    terms: [
      ...new Set(
        telling.filter((word) => !lexicon?.isStarting(word)).map((word) => word.slice(0, 5)),
      ),
    ],
    resumes,
    steers,
    starts,
    turns,
    asks: !starts &&
      (/[?？]\s*$/.test(text) ||
        /^(?:why|what|how|where|which|is|are|does|do we|did)\b/.test(opening)),
  };
}
