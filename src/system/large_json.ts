/**
 * A streaming parser for large JSON that consists mostly of arrays of objects. The caller reduces
 * each object as soon as it is parsed, so the whole text is never in memory.
 */
import { JSONParser, TokenizerError, TokenParserError, TokenType } from "@streamparser/json";
import { Failure } from "./errors.ts";
import type { Fields } from "./json.ts";
import { LIMITS } from "./limits.ts";
import { encode, encodingOf } from "./text.ts";

/** Without a buffer, the parser spends an array slot on every escaped character of a string. */
const STRING_BUFFER_BYTES = 16 * 1024;

/**
 * Returns the smaller value to keep instead of an item. An item is an object in an array, outside
 * any other item.
 */
export type Shrink = (item: Fields) => unknown;

export function notJsonError(): Failure {
  return new Failure("FAILED", "It is not JSON: damaged, or cut short");
}

/** Parses lists and objects from chunks of UTF-8, shrinks their items, and enforces the limits. */
class ShrinkingParser {
  /** The top-level values that are complete. The caller removes them. */
  readonly values: unknown[] = [];
  #parser = new JSONParser({ separator: "", stringBufferSize: STRING_BUFFER_BYTES });
  /** The brackets that are open, outermost first. */
  #open: TokenType[] = [];
  /** The item being parsed: how many brackets are open around it, and its byte offset. */
  #item?: { depth: number; start: number };
  #itemCount = 0;
  #tokenOffset = 0;
  #writtenBytes = 0;
  /** How many of the written bytes belong to items already shrunk, or to complete values. */
  #releasedBytes = 0;

  constructor(shrink: Shrink) {
    this.#parser.onToken = ({ token, offset }) => this.#followBrackets(token, offset);
    this.#parser.onValue = ({ value, key, parent, stack }) => {
      if (stack.length === 0) {
        if (typeof value !== "object" || value === null) throw notJsonError();
        this.values.push(value);
        this.#itemCount = 0;
        this.#releasedBytes = this.#tokenOffset;
      } else if (stack.length === this.#item?.depth) {
        if (++this.#itemCount > LIMITS.documentItems) {
          throw new Failure("REFUSED", `It is over the limit of ${LIMITS.documentItems} items`);
        }
        (parent as unknown[])[key as number] = shrink(value as Fields);
        this.#releasedBytes += this.#tokenOffset - this.#item.start;
        this.#item = undefined;
      }
    };
    this.#parser.onError = (error) => {
      const isSyntax = error instanceof TokenizerError || error instanceof TokenParserError;
      throw isSyntax ? notJsonError() : error;
    };
  }

  #followBrackets(token: TokenType, offset: number): void {
    this.#tokenOffset = offset;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#open.pop();
    if (token !== TokenType.LEFT_BRACE && token !== TokenType.LEFT_BRACKET) return;
    if (token === TokenType.LEFT_BRACE && this.#open.at(-1) === TokenType.LEFT_BRACKET) {
      this.#item ??= { depth: this.#open.length, start: offset };
    }
    if (this.#open.push(token) > LIMITS.nesting) {
      throw new Failure("REFUSED", `It is nested deeper than ${LIMITS.nesting} levels`);
    }
  }

  write(bytes: Uint8Array): void {
    this.#parser.write(bytes);
    this.#writtenBytes += bytes.length;
    const limit = LIMITS.transcriptDocument;
    if (this.#writtenBytes - this.#releasedBytes > limit) {
      throw new Failure("REFUSED", `A part of it is over the limit of ${limit} bytes`);
    }
  }

  /** Ends the input. Returns false if it ended in the middle of a value. */
  end(): boolean {
    if (this.#open.length > 0) return false;
    this.#parser.end();
    return true;
  }
}

/**
 * Yields each top-level array or object in `chunks`. A log file may have many. Every item goes
 * through `shrink` as soon as it is parsed. A truncated last value is yielded as undefined.
 */
export function* parseJsonValues(chunks: Iterable<Uint8Array>, shrink: Shrink): Generator<unknown> {
  const parser = new ShrinkingParser(shrink);
  let decoder: TextDecoder | undefined;
  for (const chunk of chunks) {
    // Re-encode the chunk: the parser accepts only valid UTF-8, and one bad byte must not lose a
    // conversation.
    decoder ??= new TextDecoder(encodingOf(chunk));
    parser.write(encode(decoder.decode(chunk, { stream: true })));
    yield* parser.values.splice(0);
  }
  if (!parser.end()) yield undefined;
}

/** Parses the single top-level array or object in `chunks`. Throws if there is not exactly one. */
export function parseSingleJsonValue(
  chunks: Iterable<Uint8Array>,
  shrink: Shrink = (item) => item,
): unknown {
  const [value, ...more] = parseJsonValues(chunks, shrink);
  if (value === undefined || more.length > 0) throw notJsonError();
  return value;
}
