import * as http from "crawlbox:plugin/http@0.1.0";

import { Message } from "./message.ts";
import { type Bytes, fromJson, toJson } from "./values.ts";

/** A method of the spider, or its name. */
export type Callback = string | ((...parameters: never[]) => unknown);

export interface RequestOptions {
  callback?: Callback;
  errback?: Callback;
  method?: string;
  headers?: Record<string, Bytes>;
  body?: Bytes;
  /** A body of JSON. The method becomes POST unless one is given. */
  json?: unknown;
  /** A body of form fields. The method becomes POST unless one is given. */
  form?: Record<string, string>;
  cookies?: Record<string, string> | http.Cookie[];
  meta?: Record<string, unknown>;
  /** Higher goes first. */
  priority?: number;
  /** Seconds to wait in the frontier. */
  delay?: number;
  /** Seconds for the whole download. */
  timeout?: number;
  /** `"never"` is Scrapy's `dont_filter`. */
  dedupe?: http.Dedupe;
  /** Compares the request by this key in place of its fingerprint. */
  dedupeKey?: string;
}

function nameOf(callback: Callback): string {
  if (typeof callback === "string") return callback;
  if (callback.name === "") throw new TypeError("a callback must be a method of the spider, or its name");
  return callback.name.replace(/^bound /, "");
}

function post(request: Request, type: string, body: string): void {
  if (request.method === "GET") request.method = "POST";
  if (!request.headers.has("content-type")) request.headers.set("content-type", type);
  request.body = body;
}

function formBody(fields: Record<string, string>): string {
  return Object.entries(fields)
    .map((field) => field.map(encodeURIComponent).join("="))
    .join("&");
}

type Setters = { [K in keyof RequestOptions]-?: (request: Request, value: NonNullable<RequestOptions[K]>) => void };

const SETTERS: Setters = {
  callback: (request, callback) => request.handle.use().setCallback(nameOf(callback)),
  errback: (request, errback) => request.handle.use().setErrback(nameOf(errback)),
  method: (request, method) => request.handle.use().setMethod(method),
  headers: (request, headers) => Object.entries(headers).forEach((header) => request.headers.set(...header)),
  body: (request, body) => (request.body = body),
  json: (request, value) => post(request, "application/json", toJson(value)),
  form: (request, fields) => post(request, "application/x-www-form-urlencoded", formBody(fields)),
  cookies: (request, cookies) =>
    request.handle
      .use()
      .setCookies(Array.isArray(cookies) ? cookies : Object.entries(cookies).map(([name, value]) => ({ name, value }))),
  meta: (request, meta) => Object.assign(request.meta, meta),
  priority: (request, priority) => request.handle.use().setPriority(priority),
  delay: (request, seconds) => request.handle.use().setDelay(seconds),
  timeout: (request, seconds) => request.handle.use().setTimeout(seconds),
  dedupe: (request, dedupe) => request.handle.use().setDedupe(dedupe),
  dedupeKey: (request, key) => request.handle.use().setDedupeKey(key),
};

const META: ProxyHandler<{ request: Request }> = {
  get: ({ request }, key) => (typeof key === "string" ? fromJson(request.handle.use().meta(key)) : undefined),
  has: ({ request }, key) => request.handle.use().meta(String(key)) !== null,
  set({ request }, key, value) {
    request.handle.use().setMeta(String(key), toJson(value));
    return true;
  },
  deleteProperty({ request }, key) {
    request.handle.use().removeMeta(String(key));
    return true;
  },
  ownKeys: ({ request }) => Object.keys(JSON.parse(request.handle.use().allMeta())),
  getOwnPropertyDescriptor({ request }, key) {
    const value = request.meta[key as string];
    return value === undefined ? undefined : { value, writable: true, enumerable: true, configurable: true };
  },
};

/** Something to fetch. Yield it from a callback to schedule it. */
export class Request extends Message<http.Request> {
  /** A request for an absolute URL. */
  constructor(url: string | URL | http.Request, options?: RequestOptions) {
    super(url instanceof http.Request ? url : http.Request.create(String(url)));
    if (options) this.#apply(options);
  }

  #apply(options: RequestOptions): void {
    for (const [name, value] of Object.entries(options)) {
      if (!Object.hasOwn(SETTERS, name)) {
        throw new TypeError(`a request has no option ${name}; it takes ${Object.keys(SETTERS).join(", ")}`);
      }
      if (value !== undefined) SETTERS[name as keyof Setters](this, value as never);
    }
    // A method that was given wins over the POST of `json` and `form`, wherever it stands.
    if (options.method) this.method = options.method;
  }

  /** The same request, to be sent again. */
  copy(options?: RequestOptions): Request {
    return new Request(this.handle.use().copy(), options);
  }

  /** The same request for another URL, without what that origin must not learn. */
  derive(url: string | URL, options?: RequestOptions): Request {
    return new Request(this.handle.use().derive(String(url)), options);
  }

  get method(): string {
    return this.handle.use().method();
  }

  set method(method: string) {
    SETTERS.method(this, method);
  }

  get callback(): string {
    return this.handle.use().callback();
  }

  set callback(callback: Callback) {
    SETTERS.callback(this, callback);
  }

  get errback(): string {
    return this.handle.use().errback();
  }

  set errback(errback: Callback) {
    SETTERS.errback(this, errback);
  }

  get priority(): number {
    return this.handle.use().priority();
  }

  set priority(priority: number) {
    SETTERS.priority(this, priority);
  }

  get cookies(): http.Cookie[] {
    return this.handle.use().cookies();
  }

  set cookies(cookies: Record<string, string> | http.Cookie[]) {
    SETTERS.cookies(this, cookies);
  }

  /** The SHA-1 of method, canonical URL and body. */
  get fingerprint(): string {
    return this.handle.use().fingerprint();
  }

  /** JSON values that travel with the request. Reading one gives a copy, so assign to change it. */
  get meta(): Record<string, any> {
    return new Proxy({ request: this as Request }, META);
  }
}
