/** Reads PowerShell's words: bare words, strings, here-strings and variables. */

export interface Word {
  /** The text without quotes and escapes. Whatever only PowerShell can evaluate stays as written. */
  value: string;
  /** Whether `value` is exactly the text that the command gets. */
  isLiteral: boolean;
  isQuoted?: boolean;
  /** The elements of a list such as `'run', 'test'`. */
  items?: Word[];
}

/** PowerShell takes typographic quotes for plain quotes. */
const SINGLE_QUOTE = /['‘-‛]/;
const DOUBLE_QUOTE = /["“-„]/;
const ENDS_BARE_WORD = /[\s;|&(){},]/;
const BLANKS = /(?:[^\S\r\n]|`\r?\n|<#[^]*?(?:#>|$)|#.*)+/y;
const HERE_STRING_START = /@['"][^\S\r\n]*(?=\r?\n)/y;
const VARIABLE = /\$(?:\{[^}]*\}?|\w+(?::\w+)?|[?$^])/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };

export const variableName = (text: string): string => text.replace(/[$@{}]/g, "").toLowerCase();

/** A position in a script. The subclass reads the statements that a word may contain. */
export abstract class WordReader {
  protected at = 0;
  /** The variables to which the script has assigned literal text, by their names in lower case. */
  protected variables = new Map<string, Word>();
  /** How many more characters may come from variables. `$a = "$a$a"` doubles a value each time. */
  private room: number;

  constructor(protected text: string) {
    this.room = text.length + 256;
  }

  /** Reads the statements after a `$(`, and the closing bracket. */
  protected abstract subexpression(): void;

  protected get next(): string {
    return this.text[this.at] ?? "";
  }

  /** Returns the match of a sticky pattern at the current position. */
  protected peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    return pattern.exec(this.text)?.[0];
  }

  /** Like `peek`, but also moves past the match. */
  protected take(pattern: RegExp): string | undefined {
    const match = this.peek(pattern);
    this.at += match?.length ?? 0;
    return match;
  }

  /** Skips spaces, comments and line continuations. */
  protected skipBlanks(): void {
    this.take(BLANKS);
  }

  protected skipBlankLines(): void {
    do this.skipBlanks(); while (this.take(/[\r\n]+/y));
  }

  protected valueOfVariable(text: string): Word | undefined {
    const known = this.variables.get(variableName(text));
    return known && (this.room -= known.value.length) >= 0 ? known : undefined;
  }

  /** Appends one character, escape, variable or `$(…)` to a word in which PowerShell expands them. */
  private appendExpanded(word: Word): void {
    const from = this.at;
    const escaped = this.take(/`[^]?/y)?.slice(1);
    if (escaped !== undefined) {
      word.value += ESCAPES[escaped] ?? escaped;
    } else if (this.next === "$" && (this.take(VARIABLE) || this.take(/\$\(/y))) {
      if (this.text[from + 1] === "(") this.subexpression();
      const written = this.text.slice(from, this.at);
      const known = this.valueOfVariable(written);
      word.value += known?.value ?? written;
      word.isLiteral &&= !!known;
    } else word.value += this.text[this.at++];
  }

  /** Appends the string that starts here, if there is one. Two quotes in a row stand for one. */
  private appendString(word: Word): boolean {
    const quote = [SINGLE_QUOTE, DOUBLE_QUOTE].find((quote) => quote.test(this.next));
    if (!quote) return false;
    word.isQuoted = true;
    this.at++;
    while (this.next) {
      if (quote.test(this.next)) {
        this.at++;
        if (!quote.test(this.next)) break;
      } else if (quote === DOUBLE_QUOTE) {
        this.appendExpanded(word);
        continue;
      }
      word.value += this.text[this.at++];
    }
    return true;
  }

  /** Reads the string or here-string that starts here, if there is one. */
  protected string(): Word | undefined {
    const word: Word = { value: "", isLiteral: true, isQuoted: true };
    const quote = this.take(HERE_STRING_START)?.[1];
    if (!quote) return this.appendString(word) ? word : undefined;
    const end = quote === "'" ? /\r?\n'@/y : /\r?\n"@/y;
    while (this.next && !this.take(end)) {
      if (quote === "'") word.value += this.text[this.at++];
      else this.appendExpanded(word);
    }
    return { ...word, value: word.value.replaceAll("\r\n", "\n").replace(/^\n/, "") };
  }

  /** Reads the variable that starts here, if there is one. */
  protected variable(): Word | undefined {
    const value = this.take(VARIABLE);
    return value ? { value, isLiteral: false } : undefined;
  }

  /** Reads a word that does not start with a quote, although parts of the word may be quoted. */
  protected bareWord(): Word {
    const word: Word = { value: "", isLiteral: true };
    while (this.next && !ENDS_BARE_WORD.test(this.next) && !this.peek(/`\r?\n/y)) {
      if (!this.appendString(word)) this.appendExpanded(word);
    }
    return word;
  }
}
