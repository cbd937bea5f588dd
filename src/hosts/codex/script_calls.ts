/**
 * Finds the tool calls in a JavaScript program that a model wrote, without running the program. A
 * small interpreter follows constants, arrays, loops over arrays and simple functions, and treats
 * any other value as unknown. For example, this script gives two calls:
 *
 *     for (const cmd of ["ls", "pwd"]) text(await tools.exec_command({ cmd }));
 */
import { type AnyNode, type CallExpression, type Function as FunctionNode, parse } from "acorn";
import { attempt } from "../../system/errors.ts";
import { isFields } from "../../system/json.ts";

export interface ScriptCalls {
  /**
   * The calls in the order in which they start. An unknown part of a string is written as `${…}`
   * around its source code.
   */
  calls: { name: string; input: unknown }[];
  /** Whether the script prints an exit code, or a whole result. */
  printsStatus: boolean;
  /** Whether results are printed as they arrive, which need not be the order of the calls. */
  printsOutOfOrder: boolean;
}

type Scope = Map<string, unknown>;

/** A placeholder for any value that a tool returns. Other unknown values are `undefined`. */
const TOOL_RESULT = Symbol("result");
const MAX = { characters: 1_000_000, steps: 50_000, items: 200 };

class Closure {
  constructor(readonly node: FunctionNode, readonly scope: Scope) {}
}

const isStringOrNumber = (value: unknown): value is string | number =>
  typeof value === "string" || typeof value === "number";

/** Returns an own property of an object or array, or undefined for any other value. */
const fieldOf = (receiver: unknown, key: unknown): unknown =>
  (isFields(receiver) || Array.isArray(receiver)) && isStringOrNumber(key) &&
    Object.hasOwn(receiver, key)
    ? Reflect.get(receiver, key)
    : undefined;

/** Walks a script's syntax tree and collects its tool calls. */
class ScriptReader implements ScriptCalls {
  calls: ScriptCalls["calls"] = [];
  printsStatus = false;
  printsOutOfOrder = false;
  private steps = 0;
  /** How many of the callbacks that are being evaluated may run concurrently with others. */
  private concurrentCallbacks = 0;

  constructor(private source: string) {}

  /** Counts one evaluation step, and throws once the script exceeds the limits. */
  private countStep(): void {
    if (++this.steps > MAX.steps || this.calls.length > MAX.items) {
      throw new RangeError("Too long");
    }
  }

  private holdsResult(value: unknown): boolean {
    this.countStep();
    return value === TOOL_RESULT ||
      (typeof value === "object" && !(value instanceof Closure) &&
        Object.values(value ?? {}).some((inner) => this.holdsResult(inner)));
  }

  private textOf(node: AnyNode, value: unknown): string {
    this.printsStatus ||= this.holdsResult(value);
    const text = isStringOrNumber(value)
      ? String(value)
      : `\${${this.source.slice(node.start, node.end)}}`;
    return text.slice(0, MAX.characters);
  }

  private keyOf(node: AnyNode, computed: boolean, scope: Scope): unknown {
    return !computed && node.type === "Identifier" ? node.name : this.evaluate(node, scope);
  }

  /** Assigns a value to a variable or to a destructuring pattern. */
  private bind(target: AnyNode | null | undefined, value: unknown, scope: Scope): void {
    if (target?.type === "Identifier") scope.set(target.name, value);
    else if (target?.type === "VariableDeclaration") {
      this.bind(target.declarations[0]?.id, value, scope);
    } else if (target?.type === "AssignmentPattern") {
      this.bind(target.left, value ?? this.evaluate(target.right, scope), scope);
    } else if (target?.type === "ArrayPattern") {
      target.elements.forEach((item, index) => this.bind(item, fieldOf(value, index), scope));
    } else if (target?.type === "ObjectPattern") {
      for (const item of target.properties) {
        if (item.type !== "Property") continue;
        this.bind(
          item.value,
          this.readMember(value, this.keyOf(item.key, item.computed, scope)),
          scope,
        );
      }
    }
  }

  private readMember(receiver: unknown, key: unknown): unknown {
    this.printsStatus ||= key === "exit_code";
    // `Promise.allSettled` puts each result under `value`.
    return receiver === TOOL_RESULT && key === "value" ? TOOL_RESULT : fieldOf(receiver, key);
  }

  private evaluateAll(nodes: (AnyNode | null)[], scope: Scope): unknown[] {
    return nodes.flatMap((node) =>
      node?.type === "SpreadElement"
        ? [this.evaluate(node.argument, scope)].flat()
        : [this.evaluate(node, scope)]
    ).slice(0, MAX.items + 1);
  }

  private apply(callee: unknown, inputs: unknown[]): unknown {
    if (!(callee instanceof Closure)) return undefined;
    const { params, body } = callee.node;
    const scope = new Map(callee.scope).set("return", undefined);
    params.forEach((param, index) => this.bind(param, inputs[index], scope));
    const value = this.evaluate(body, scope);
    return body.type === "BlockStatement" ? scope.get("return") : value;
  }

  /**
   * Evaluates a callback. An async or deferred callback may run concurrently with others, so what
   * it prints may be out of order.
   */
  private runCallback(callback: unknown, inputs: unknown[], isDeferred = false): unknown {
    const overlaps = Number(isDeferred || (callback instanceof Closure && callback.node.async));
    this.concurrentCallbacks += overlaps;
    const value = this.apply(callback, inputs);
    this.concurrentCallbacks -= overlaps;
    return value;
  }

  private callMethod(receiver: unknown, name: unknown, inputs: unknown[]): unknown {
    const [first] = inputs;
    if (name === "then") return this.runCallback(first, [receiver], true);
    if (name === "catch" || name === "finally") return receiver;
    if (name === "trim") return typeof receiver === "string" ? receiver.trim() : undefined;
    if (name === "map" || name === "forEach") {
      return (Array.isArray(receiver) ? receiver : [undefined])
        .map((item, index) => this.runCallback(first, [item, index]));
    }
    if (!Array.isArray(receiver)) return undefined;
    if (name === "push") return receiver.push(...inputs.slice(0, MAX.items + 1 - receiver.length));
    if (name === "entries") return [...receiver.entries()];
    if (name !== "join") return undefined;
    this.printsStatus ||= this.holdsResult(receiver);
    return receiver.every(isStringOrNumber) && isStringOrNumber(first ?? ",")
      ? receiver.join(String(first ?? ",")).slice(0, MAX.characters)
      : undefined;
  }

  private evaluateCall(
    { callee, arguments: argumentNodes }: CallExpression,
    scope: Scope,
  ): unknown {
    if (callee.type !== "MemberExpression") {
      const inputs = this.evaluateAll(argumentNodes, scope);
      if (callee.type === "Identifier" && /^(?:text|notify|String)$/.test(callee.name)) {
        this.printsStatus ||= this.holdsResult(inputs);
        this.printsOutOfOrder ||= this.concurrentCallbacks > 0;
      }
      return this.apply(this.evaluate(callee, scope), inputs);
    }
    const objectName = callee.object.type === "Identifier" ? callee.object.name : "";
    const receiver = this.evaluate(callee.object, scope);
    const name = this.keyOf(callee.property, callee.computed, scope);
    const inputs = this.evaluateAll(argumentNodes, scope);
    const [first] = inputs;
    if (objectName === "tools") {
      this.calls.push({ name: typeof name === "string" ? name : "tool", input: first });
      return TOOL_RESULT;
    }
    if (objectName === "Promise") return first;
    if (objectName === "JSON" && name === "stringify") {
      this.printsStatus ||= this.holdsResult(first);
      return isStringOrNumber(first) ? JSON.stringify(first).slice(0, MAX.characters) : undefined;
    }
    if (objectName === "Object" && isFields(first)) {
      return name === "entries"
        ? Object.entries(first)
        : name === "values"
        ? Object.values(first)
        : undefined;
    }
    return this.callMethod(receiver, name, inputs);
  }

  /**
   * Evaluates an expression and returns its value. A statement is evaluated only for its tool calls
   * and assignments.
   */
  evaluate(node: AnyNode | null | undefined, scope: Scope): unknown {
    this.countStep();
    switch (node?.type) {
      case undefined:
        return undefined;
      case "Literal":
        return node.value;
      case "Identifier":
        return scope.get(node.name);
      case "AwaitExpression":
        return this.evaluate(node.argument, scope);
      case "ChainExpression":
        return this.evaluate(node.expression, scope);
      case "TaggedTemplateExpression":
      case "TemplateLiteral": {
        const { quasis, expressions } = node.type === "TemplateLiteral" ? node : node.quasi;
        return quasis.map(({ value: { cooked, raw } }, index) => {
          const piece = expressions[index];
          return (node.type === "TemplateLiteral" ? cooked : raw) +
            (piece ? this.textOf(piece, this.evaluate(piece, scope)) : "");
        }).join("");
      }
      case "BinaryExpression": {
        const [left, right] = this.evaluateAll([node.left, node.right], scope);
        const isText = node.operator === "+" &&
          (typeof left === "string" || typeof right === "string");
        return isText ? this.textOf(node.left, left) + this.textOf(node.right, right) : undefined;
      }
      case "ConditionalExpression":
      case "LogicalExpression": {
        const values = this.evaluateAll(childrenOf(node), scope);
        return values.includes(TOOL_RESULT) ? TOOL_RESULT : undefined;
      }
      case "ArrayExpression":
        return this.evaluateAll(node.elements, scope);
      case "ObjectExpression":
        return Object.fromEntries(node.properties.flatMap((item): [string, unknown][] => {
          if (item.type === "Property") {
            const key = this.keyOf(item.key, item.computed, scope);
            return [[isStringOrNumber(key) ? String(key) : "", this.evaluate(item.value, scope)]];
          }
          const spread = this.evaluate(item.argument, scope);
          return isFields(spread) ? Object.entries(spread) : [["...", spread]];
        }));
      case "MemberExpression":
        return this.readMember(
          this.evaluate(node.object, scope),
          this.keyOf(node.property, node.computed, scope),
        );
      case "CallExpression":
        return this.evaluateCall(node, scope);
      case "FunctionDeclaration":
        return this.bind(node.id, new Closure(node, scope), scope);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return new Closure(node, scope);
      case "VariableDeclarator":
        return this.bind(node.id, this.evaluate(node.init, scope), scope);
      case "AssignmentExpression": {
        const value = this.evaluate(node.right, scope);
        this.bind(node.left, node.operator === "=" ? value : undefined, scope);
        return value;
      }
      case "ReturnStatement":
        return void scope.set("return", this.evaluate(node.argument, scope));
      case "ForOfStatement": {
        const items = this.evaluate(node.right, scope);
        for (const item of Array.isArray(items) ? [...items] : [undefined]) {
          this.bind(node.left, item, scope);
          this.evaluate(node.body, scope);
        }
        return undefined;
      }
      case "ForStatement": {
        // Unroll `for (let i = 0; i < list.length; i++)`. The body of any other loop is evaluated
        // once.
        const { init, test, body } = node;
        this.evaluate(init, scope);
        const isCounted = test?.type === "BinaryExpression" && test.operator === "<" &&
          this.evaluate(test.left, scope) === 0;
        const end = isCounted ? this.evaluate(test.right, scope) : undefined;
        for (let index = 0; index < (typeof end === "number" ? end : 1); index++) {
          this.bind(init, typeof end === "number" ? index : undefined, scope);
          this.evaluate(body, scope);
        }
        return undefined;
      }
      default:
        for (const child of childrenOf(node as AnyNode)) this.evaluate(child, scope);
        return undefined;
    }
  }
}

function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter((child) =>
    isFields(child) && "type" in child && "start" in child
  ) as unknown as AnyNode[];
}

/**
 * Returns a script's tool calls, or undefined if the script cannot be parsed or exceeds the limits.
 */
export function scriptCalls(source: string): ScriptCalls | undefined {
  return source.length > MAX.characters ? undefined : attempt(() => {
    const reader = new ScriptReader(source);
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    reader.evaluate(parse(source, { ecmaVersion: "latest", ...options }), new Map());
    const { calls, printsStatus, printsOutOfOrder } = reader;
    return { calls, printsStatus, printsOutOfOrder };
  });
}
