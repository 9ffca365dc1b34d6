import { Document, type Form, type Syntax, type Value } from "crawlbox:plugin/documents@0.1.0";

import { Handle } from "./handles.ts";

const ROOT = [0];

type Query = { syntax: Syntax; text: string };
type Scalar = string | number | boolean;

function toValue(val: Scalar): Value {
  return { tag: typeof val === "string" ? "text" : typeof val, val } as Value;
}

/** The matches of a query on a tree in the host. An element's value is its text, with white space collapsed. */
export class Selection implements Iterable<Selection> {
  readonly #document: Handle<Document>;
  readonly #context: number[];
  // The query runs when a result is asked for, so that selecting and reading take one call.
  readonly #query?: Query;
  readonly #form: Form;

  /** @internal */
  constructor(document: Handle<Document>, context: number[] = ROOT, query?: Query, form: Form = "collapsed") {
    this.#document = document;
    this.#context = context;
    this.#query = query;
    this.#form = form;
  }

  /** Reads markup that is not a response. */
  static parse(markup: string, type: "html" | "xml" = "html"): Selection {
    return new Selection(new Handle(Document.parse(markup, type === "xml" ? "xml" : "browser")));
  }

  /** Queries below each match. It knows `::text`, `::attr(name)`, `:has()` and `:contains()`. */
  css(text: string): Selection {
    return new Selection(this.#document, this.#nodes(), { syntax: "css", text }, this.#form);
  }

  /** Queries from each match. */
  xpath(text: string): Selection {
    return new Selection(this.#document, this.#nodes(), { syntax: "xpath", text }, this.#form);
  }

  /** An XPath with variables and namespace prefixes, from the first match. */
  evaluate(
    xpath: string,
    variables: Record<string, Scalar> = {},
    namespaces: Record<string, string> = {},
  ): Selection | Scalar {
    const [context] = this.#nodes();
    if (context === undefined) return this;
    const values = Object.entries(variables).map(([name, value]): [string, Value] => [name, toValue(value)]);
    const value = this.#document.use().evaluate(context, xpath, values, Object.entries(namespaces));
    return value.tag === "nodes" ? new Selection(this.#document, value.val, undefined, this.#form) : value.val;
  }

  /** The root of a copy of the tree in which no name has a namespace. */
  withoutNamespaces(): Selection {
    return new Selection(new Handle(this.#document.use().withoutNamespaces()));
  }

  /** Gives the outer HTML of elements in place of their text. */
  markup(): Selection {
    return new Selection(this.#document, this.#context, this.#query, "markup");
  }

  /** Leaves white space as it is. */
  verbatim(): Selection {
    return new Selection(this.#document, this.#context, this.#query, "text");
  }

  /** The value of the first match. */
  get(): string | null {
    return this.#values(1)[0] ?? null;
  }

  /** The values of all matches. */
  all(): string[] {
    return this.#values(null);
  }

  /** An attribute of the first match. */
  attribute(name: string): string | null {
    const [node] = this.#nodes();
    return node === undefined ? null : this.#document.use().attribute(node, name);
  }

  get length(): number {
    return this.#nodes().length;
  }

  /** The matches one by one, for further queries. */
  *[Symbol.iterator](): Iterator<Selection> {
    for (const node of this.#nodes()) yield new Selection(this.#document, [node], undefined, this.#form);
  }

  /** Keeps a forgotten `get()` from becoming `{}` in an item. */
  toJSON(): never {
    throw new TypeError("a selection is not a value; call get() or all() on it");
  }

  #nodes(): number[] {
    const query = this.#query;
    return query ? this.#document.use().select(this.#context, query.syntax, query.text) : this.#context;
  }

  #values(limit: number | null): string[] {
    const document = this.#document.use();
    const query = this.#query;
    if (!query) return document.strings(this.#context.slice(0, limit ?? undefined), this.#form);
    return document.extract(this.#context, query.syntax, query.text, this.#form, limit);
  }
}
