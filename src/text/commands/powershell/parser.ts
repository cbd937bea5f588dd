/**
 * Finds the commands in a PowerShell script.
 *
 * PowerShell reads each part of a pipeline in one of two modes. A part that starts with a bare word
 * or with the call operator is a command with arguments. Any other part is an expression, which
 * runs only the commands in its brackets and on the right of its `=`. So `& "pnpm" test` and
 * `$out = pnpm test` run pnpm, and `"pnpm test"` is only text.
 *
 * The parser builds no tree and refuses nothing: a stored line may have been truncated.
 */
import type { ShellStep } from "../step.ts";
import { variableName, type Word, WordReader } from "./words.ts";

export interface PowerShellCommand
  extends Pick<ShellStep, "input" | "readsPipe" | "isStatusHidden" | "isNested" | "isBackground"> {
  /** An assignment to `$env:NAME` is given as the command `export NAME=value`. */
  words: Word[];
  redirects: [operator: string, file: Word][];
  isDotSourced?: boolean;
  pipedFrom?: PowerShellCommand;
}

const MAX_DEPTH = 40;
/** The keywords that are followed by a block. Each clause, such as `else`, is read as a statement. */
const BLOCK_KEYWORD =
  /(?::\w+ +)?(?:(?:if|elseif|while|until|for|foreach|switch|param)(?=\s*[(-])|(?:else|do|try|finally|begin|process|end|clean)(?=\s*\{)|(?:catch|trap)(?=\s*[[{])|(?:function|filter|class|enum)(?= ))/iy;
/** The condition by which Windows PowerShell, which lacks `&&`, chains two commands. */
const IF_PASSED = /if\s*\(\s*\$(?:\?|LASTEXITCODE -eq 0)\s*\)/iy;
const STARTS_EXPRESSION =
  /[$"'‘-„(@[{!,+-]|(?:0x[\da-f]+|\.?\d+(?:\.\d+)?(?:[kmgt]b)?)(?![^\s;|&(){},+*/%=-]|-[a-z]{3})|\d+\.\./iy;
const ENDS_PIPELINE_PART = /[\r\n;|&)}]|$/y;
const TYPE_NAME = /\[[a-z][\w.]*(?:\([^()]*\)|\[[\w.,[\] ]*\])?\]/iy;

/** PowerShell has no here-documents, but Codex takes one from a line that calls `apply_patch`. */
const HERE_DOCUMENT = /<<-? *['"]?(\w+)[^]*?(?:\n\t*\1\b|$)/y;
const PROGRAM_VARIABLE = /\$\w+(?=(?:\.(?:Source|Path))?(?![^\s;|&)}]))/iy;
const MAX_PROGRAM_LENGTH = 500;

const listOf = (items: Word[]): Word => ({
  value: items.map(({ value }) => value).join(),
  isLiteral: items.every(({ isLiteral }) => isLiteral),
  items,
});

class Parser extends WordReader {
  readonly commands: PowerShellCommand[] = [];
  private depth = 0;
  /** What was assigned to each variable whose value is computed, in case `&` runs the variable. */
  private readonly computed = new Map<string, Word>();

  /** Sets fields of the commands that were found since there were `from` commands. */
  private mark(from: number, fields: Partial<PowerShellCommand>): void {
    for (const command of this.commands.slice(from)) Object.assign(command, fields);
  }

  /** Runs `read`, and marks the commands that it finds as nested. */
  private nested<T>(read: () => T): T {
    const from = this.commands.length;
    const result = read();
    this.mark(from, { isNested: true, isStatusHidden: true });
    return result;
  }

  protected override subexpression(): void {
    this.nested(() => this.block());
  }

  /**
   * Reads statements up to and including a closing bracket, and returns the value of a lone literal.
   * With `hasKeys`, as in a hash table or a `switch`, a statement's first word is not a command.
   */
  block(hasKeys = false): Word | undefined {
    const values: (Word | undefined)[] = [];
    let previous = this.commands.length;
    while (true) {
      do this.skipBlankLines(); while (this.take(/;/y));
      if (!this.next || this.take(/[)}]/y)) return values.length === 1 ? values[0] : undefined;
      this.mark(previous, { isStatusHidden: true });
      previous = this.commands.length;
      const from = this.at;
      values.push(this.statement(hasKeys));
      if (this.at === from) this.at++;
    }
  }

  private statement(hasKey = false): Word | undefined {
    if (this.depth >= MAX_DEPTH) {
      this.at = this.text.length;
      return undefined;
    }
    this.depth++;
    const value = hasKey ? this.expression() : this.clause() ? undefined : this.chain();
    this.depth--;
    return value;
  }

  /** Reads a keyword with its condition and its block, if a keyword starts here. */
  private clause(): boolean {
    const isChained = !!this.take(IF_PASSED);
    const keyword = isChained ? "if" : this.take(BLOCK_KEYWORD)?.replace(/.* /, "").toLowerCase();
    if (!keyword) return false;
    // Skip a name, types or flags, as in `function Build` and `catch [IOException]`.
    this.take(/[^(){};]*/y);
    if (this.take(/\(/y)) {
      if (keyword === "foreach") this.take(/\s*\$\w+\s+in\b/iy);
      this.subexpression();
      this.skipBlankLines();
    }
    if (!this.take(/\{/y)) return true;
    if (isChained || keyword === "try") this.block();
    else this.nested(() => this.block(/^(?:switch|class|enum)$/.test(keyword)));
    return true;
  }

  /** Reads pipelines that are joined by `&&` or `||`. */
  private chain(): Word | undefined {
    this.take(/(?:return|throw|exit|(?:break|continue)(?: +\w+)?)(?![^\s;)}])/iy);
    const from = this.commands.length;
    const value = this.pipeline();
    let hiddenUntil = from;
    for (let operator; (operator = this.take(/&&|\|\|/y));) {
      if (operator === "||") {
        this.mark(hiddenUntil, { isStatusHidden: true });
        hiddenUntil = this.commands.length;
      }
      this.skipBlankLines();
      this.pipeline();
    }
    if (this.take(/&/y)) this.mark(from, { isBackground: true });
    return value;
  }

  private pipeline(): Word | undefined {
    let from = this.commands.length;
    this.skipBlanks();
    const isExpression = this.peek(STARTS_EXPRESSION);
    let value = isExpression ? this.expression() : undefined;
    let previous = isExpression ? undefined : this.command({});
    // A pipe may also start the next line.
    while (this.take(/\s*\|(?!\|)/y)) {
      this.mark(from, { isStatusHidden: true });
      from = this.commands.length;
      this.skipBlankLines();
      // A string that is piped to a command is PowerShell's here-document.
      previous = this.command(
        value ? { input: value.value } : { readsPipe: true, pipedFrom: previous },
      );
      value = undefined;
    }
    return value;
  }

  /** Reads a bracketed part, if one starts here: `(…)`, `$(…)`, `@(…)`, `@{…}` or `{…}`. */
  private group(): Word | undefined {
    const from = this.at;
    const opening = this.take(/[$@]?\(|@?\{/y);
    if (!opening) return undefined;
    const value = this.nested(() => this.block(opening === "@{"));
    const member = this.take(/(?:\.\w+|\[\w+\])+/y);
    if (value && !member && opening.endsWith("(")) return value;
    return { value: this.text.slice(from, this.at).replace(/^\(/, "$$("), isLiteral: false };
  }

  /** Reads an expression or an assignment, and returns the value of a string or a list of strings. */
  private expression(): Word | undefined {
    const operands: Word[] = [];
    let hasOperator = false;
    for (this.skipBlanks(); this.peek(ENDS_PIPELINE_PART) === undefined; this.skipBlanks()) {
      if (this.take(/=/y)) return void this.assignment(hasOperator ? undefined : operands[0]);
      if (this.take(/,/y)) this.skipBlankLines();
      else if (!this.take(TYPE_NAME)) {
        const operand = this.string() ?? this.group() ?? this.variable();
        if (operand) operands.push(operand);
        else hasOperator = !!this.take(/[\d*]>&\d|[\w.-]+|[^]/y);
      }
    }
    const values = operands.map((word) =>
      word.isLiteral || word.isQuoted ? word : this.valueOfVariable(word.value) ?? word
    );
    if (hasOperator || !values.every((word) => word.isLiteral || word.isQuoted)) return undefined;
    return values.length > 1 ? listOf(values) : values[0];
  }

  /** Reads the right side of an assignment, and remembers the variable's value if it is literal. */
  private assignment(target: Word | undefined): void {
    this.skipBlankLines();
    const from = this.at;
    const value = this.nested(() => this.statement());
    if (!target || target.isQuoted) return;
    const variable = variableName(target.value);
    const written = this.text.slice(from, this.at).trim();
    this.variables.delete(variable);
    this.computed.delete(variable);
    if (value?.isLiteral) this.variables.set(variable, value);
    else if (written.length <= MAX_PROGRAM_LENGTH) {
      const group = written.startsWith("(") ? `$${written}` : `$(${written})`;
      this.computed.set(variable, value ?? { value: group, isLiteral: false });
    }
    const name = /^\$\{?env:(\w+)/i.exec(target.value)?.[1];
    if (!name) return;
    const isLiteral = value?.isLiteral ?? /^\d+$/.test(written);
    this.add({
      words: [{ value: "export", isLiteral: true }, {
        value: `${name}=${value?.value ?? written}`,
        isLiteral,
      }],
    });
  }

  private argument(): Word {
    const known = this.peek(/[$@]\w+(?![^\s;|&)},])/y);
    const value = known && this.valueOfVariable(known);
    if (value) this.at += known.length;
    if (value) return value;
    const isSplat = this.peek(/@\w/y);
    const word = this.string() ?? this.group() ?? this.bareWord();
    return isSplat ? { ...word, isLiteral: false } : word;
  }

  /** Reads an argument, or several that commas join into a list. */
  private argumentList(): Word {
    const items = [this.argument()];
    while (this.take(/[ \t]*,\s*/y)) items.push(this.argument());
    return items.length === 1 && items[0] ? items[0] : listOf(items);
  }

  /** Reads a variable that holds a computed program, as in `$p = Get-Command pnpm; & $p.Source`. */
  private computedProgram(): Word[] {
    const program = this.computed.get(variableName(this.peek(PROGRAM_VARIABLE) ?? ""));
    if (program) this.take(/[$\w.]+/y);
    return program ? [program] : [];
  }

  private command(fields: Partial<PowerShellCommand>): PowerShellCommand | undefined {
    const operator = this.take(/&(?!&)|\.(?=[\s"'$({])/y);
    this.skipBlanks();
    // `& { … }` only groups its statements.
    const isBlock = !!operator && !!this.take(/\{/y);
    if (isBlock) this.block();
    const words = operator && !isBlock ? this.computedProgram() : [];
    const redirects: PowerShellCommand["redirects"] = [];
    for (this.skipBlanks(); this.peek(ENDS_PIPELINE_PART) === undefined; this.skipBlanks()) {
      if (this.take(HERE_DOCUMENT)) continue;
      const redirect = this.take(/[1-6*]?>(?:&\d|>)?|</y);
      if (redirect) {
        this.skipBlanks();
        if (!redirect.includes("&")) redirects.push([redirect, this.argument()]);
      } else if (this.take(/--%(?!\S)/y)) {
        // After this token, PowerShell passes on the rest of the line as it is.
        for (const word of this.take(/(?:"[^"\n]*"|[^|\r\n])*/y)?.match(/(?:"[^"]*"|\S)+/g) ?? []) {
          words.push({ value: word.replaceAll('"', ""), isLiteral: true });
        }
      } else words.push(this.argumentList());
    }
    if (isBlock || words.length === 0) return undefined;
    return this.add({ ...fields, words, redirects, isDotSourced: operator === "." });
  }

  private add(fields: Partial<PowerShellCommand> & { words: Word[] }): PowerShellCommand {
    const position = { readsPipe: false, isStatusHidden: false, isNested: false };
    const command = { ...position, redirects: [], ...fields };
    this.commands.push(command);
    return command;
  }

  script(): PowerShellCommand[] {
    // A stray closing bracket ends a block, but not the script.
    while (this.next) this.block();
    return this.commands;
  }
}

/** Returns a script's commands in the order in which they run. */
export const parsePowerShell = (script: string): PowerShellCommand[] => new Parser(script).script();
