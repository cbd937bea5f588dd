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
const RESULT = Symbol("result");
const MOST = { characters: 1_000_000, steps: 50_000, items: 200 };

class Closure {
  constructor(readonly node: FunctionNode, readonly scope: Scope) {}
}

const isPlain = (value: unknown): value is string | number =>
  typeof value === "string" || typeof value === "number";

const fieldOf = (holder: unknown, key: unknown): unknown =>
  (isFields(holder) || Array.isArray(holder)) && isPlain(key) && Object.hasOwn(holder, key)
    ? Reflect.get(holder, key)
    : undefined;

class ScriptReader implements ScriptCalls {
  calls: ScriptCalls["calls"] = [];
  printsStatus = false;
  printsOutOfOrder = false;
  private steps = 0;
  /** How many of the callbacks that are being evaluated may run concurrently with others. */
  private callbacks = 0;

  constructor(private source: string) {}

  /** Counts one evaluation step, and throws once the script exceeds the limits. */
  private step(): void {
    if (++this.steps > MOST.steps || this.calls.length > MOST.items) {
      throw new RangeError("Too long");
    }
  }

  private holdsResult(value: unknown): boolean {
    this.step();
    return value === RESULT ||
      (typeof value === "object" && !(value instanceof Closure) &&
        Object.values(value ?? {}).some((inner) => this.holdsResult(inner)));
  }

  private textOf(node: AnyNode, value: unknown): string {
    this.printsStatus ||= this.holdsResult(value);
    const text = isPlain(value) ? String(value) : `\${${this.source.slice(node.start, node.end)}}`;
    return text.slice(0, MOST.characters);
  }

  private keyOf(node: AnyNode, computed: boolean, scope: Scope): unknown {
    return !computed && node.type === "Identifier" ? node.name : this.read(node, scope);
  }

  /** Assigns a value to a variable or to a destructuring pattern. */
  private bind(target: AnyNode | null | undefined, value: unknown, scope: Scope): void {
    if (target?.type === "Identifier") scope.set(target.name, value);
    else if (target?.type === "VariableDeclaration") {
      this.bind(target.declarations[0]?.id, value, scope);
    } else if (target?.type === "AssignmentPattern") {
      this.bind(target.left, value ?? this.read(target.right, scope), scope);
    } else if (target?.type === "ArrayPattern") {
      target.elements.forEach((item, index) => this.bind(item, fieldOf(value, index), scope));
    } else if (target?.type === "ObjectPattern") {
      for (const item of target.properties) {
        if (item.type !== "Property") continue;
        this.bind(
          item.value,
          this.member(value, this.keyOf(item.key, item.computed, scope)),
          scope,
        );
      }
    }
  }

  private member(holder: unknown, key: unknown): unknown {
    this.printsStatus ||= key === "exit_code";
    // `Promise.allSettled` puts each result under `value`.
    return holder === RESULT && key === "value" ? RESULT : fieldOf(holder, key);
  }

  private list(nodes: (AnyNode | null)[], scope: Scope): unknown[] {
    return nodes.flatMap((node) =>
      node?.type === "SpreadElement"
        ? [this.read(node.argument, scope)].flat()
        : [this.read(node, scope)]
    ).slice(0, MOST.items + 1);
  }

  private apply(callee: unknown, inputs: unknown[]): unknown {
    if (!(callee instanceof Closure)) return undefined;
    const { params, body } = callee.node;
    const scope = new Map(callee.scope).set("return", undefined);
    params.forEach((param, index) => this.bind(param, inputs[index], scope));
    const value = this.read(body, scope);
    return body.type === "BlockStatement" ? scope.get("return") : value;
  }

  /**
   * Evaluates a callback. An async or deferred callback may run concurrently with others, so what
   * it prints may be out of order.
   */
  private callBack(callback: unknown, inputs: unknown[], isLater = false): unknown {
    const overlaps = Number(isLater || (callback instanceof Closure && callback.node.async));
    this.callbacks += overlaps;
    const value = this.apply(callback, inputs);
    this.callbacks -= overlaps;
    return value;
  }

  private method(holder: unknown, name: unknown, inputs: unknown[]): unknown {
    const [first] = inputs;
    if (name === "then") return this.callBack(first, [holder], true);
    if (name === "catch" || name === "finally") return holder;
    if (name === "trim") return typeof holder === "string" ? holder.trim() : undefined;
    if (name === "map" || name === "forEach") {
      return (Array.isArray(holder) ? holder : [undefined])
        .map((item, index) => this.callBack(first, [item, index]));
    }
    if (!Array.isArray(holder)) return undefined;
    if (name === "push") return holder.push(...inputs.slice(0, MOST.items + 1 - holder.length));
    if (name === "entries") return [...holder.entries()];
    if (name !== "join") return undefined;
    this.printsStatus ||= this.holdsResult(holder);
    return holder.every(isPlain) && isPlain(first ?? ",")
      ? holder.join(String(first ?? ",")).slice(0, MOST.characters)
      : undefined;
  }

  private call({ callee, arguments: given }: CallExpression, scope: Scope): unknown {
    if (callee.type !== "MemberExpression") {
      const inputs = this.list(given, scope);
      if (callee.type === "Identifier" && /^(?:text|notify|String)$/.test(callee.name)) {
        this.printsStatus ||= this.holdsResult(inputs);
        this.printsOutOfOrder ||= this.callbacks > 0;
      }
      return this.apply(this.read(callee, scope), inputs);
    }
    const owner = callee.object.type === "Identifier" ? callee.object.name : "";
    const holder = this.read(callee.object, scope);
    const name = this.keyOf(callee.property, callee.computed, scope);
    const inputs = this.list(given, scope);
    const [first] = inputs;
    if (owner === "tools") {
      this.calls.push({ name: typeof name === "string" ? name : "tool", input: first });
      return RESULT;
    }
    if (owner === "Promise") return first;
    if (owner === "JSON" && name === "stringify") {
      this.printsStatus ||= this.holdsResult(first);
      return isPlain(first) ? JSON.stringify(first).slice(0, MOST.characters) : undefined;
    }
    if (owner === "Object" && isFields(first)) {
      return name === "entries"
        ? Object.entries(first)
        : name === "values"
        ? Object.values(first)
        : undefined;
    }
    return this.method(holder, name, inputs);
  }

  /**
   * Evaluates an expression and returns its value. A statement is evaluated only for its tool calls
   * and assignments.
   */
  read(node: AnyNode | null | undefined, scope: Scope): unknown {
    this.step();
    switch (node?.type) {
      case undefined:
        return undefined;
      case "Literal":
        return node.value;
      case "Identifier":
        return scope.get(node.name);
      case "AwaitExpression":
        return this.read(node.argument, scope);
      case "ChainExpression":
        return this.read(node.expression, scope);
      case "TaggedTemplateExpression":
      case "TemplateLiteral": {
        const { quasis, expressions } = node.type === "TemplateLiteral" ? node : node.quasi;
        return quasis.map(({ value: { cooked, raw } }, index) => {
          const piece = expressions[index];
          return (node.type === "TemplateLiteral" ? cooked : raw) +
            (piece ? this.textOf(piece, this.read(piece, scope)) : "");
        }).join("");
      }
      case "BinaryExpression": {
        const [left, right] = this.list([node.left, node.right], scope);
        const isText = node.operator === "+" &&
          (typeof left === "string" || typeof right === "string");
        return isText ? this.textOf(node.left, left) + this.textOf(node.right, right) : undefined;
      }
      case "ConditionalExpression":
      case "LogicalExpression": {
        const values = this.list(childrenOf(node), scope);
        return values.includes(RESULT) ? RESULT : undefined;
      }
      case "ArrayExpression":
        return this.list(node.elements, scope);
      case "ObjectExpression":
        return Object.fromEntries(node.properties.flatMap((item): [string, unknown][] => {
          if (item.type === "Property") {
            const key = this.keyOf(item.key, item.computed, scope);
            return [[isPlain(key) ? String(key) : "", this.read(item.value, scope)]];
          }
          const spread = this.read(item.argument, scope);
          return isFields(spread) ? Object.entries(spread) : [["...", spread]];
        }));
      case "MemberExpression":
        return this.member(
          this.read(node.object, scope),
          this.keyOf(node.property, node.computed, scope),
        );
      case "CallExpression":
        return this.call(node, scope);
      case "FunctionDeclaration":
        return this.bind(node.id, new Closure(node, scope), scope);
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return new Closure(node, scope);
      case "VariableDeclarator":
        return this.bind(node.id, this.read(node.init, scope), scope);
      case "AssignmentExpression": {
        const value = this.read(node.right, scope);
        this.bind(node.left, node.operator === "=" ? value : undefined, scope);
        return value;
      }
      case "ReturnStatement":
        return void scope.set("return", this.read(node.argument, scope));
      case "ForOfStatement": {
        const items = this.read(node.right, scope);
        for (const item of Array.isArray(items) ? [...items] : [undefined]) {
          this.bind(node.left, item, scope);
          this.read(node.body, scope);
        }
        return undefined;
      }
      case "ForStatement": {
        // Unroll `for (let i = 0; i < list.length; i++)`. The body of any other loop is evaluated
        // once.
        const { init, test, body } = node;
        this.read(init, scope);
        const isCounted = test?.type === "BinaryExpression" && test.operator === "<" &&
          this.read(test.left, scope) === 0;
        const end = isCounted ? this.read(test.right, scope) : undefined;
        for (let index = 0; index < (typeof end === "number" ? end : 1); index++) {
          this.bind(init, typeof end === "number" ? index : undefined, scope);
          this.read(body, scope);
        }
        return undefined;
      }
      default:
        for (const child of childrenOf(node as AnyNode)) this.read(child, scope);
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
  return source.length > MOST.characters ? undefined : attempt(() => {
    const reader = new ScriptReader(source);
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    reader.read(parse(source, { ecmaVersion: "latest", ...options }), new Map());
    const { calls, printsStatus, printsOutOfOrder } = reader;
    return { calls, printsStatus, printsOutOfOrder };
  });
}
