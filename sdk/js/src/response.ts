import type { Document } from "crawlbox:plugin/documents@0.1.0";
import * as http from "crawlbox:plugin/http@0.1.0";
import { type Link, findLinks, followLinks } from "crawlbox:plugin/links@0.1.0";
import { type Sitemap, readSitemap } from "crawlbox:plugin/sitemaps@0.1.0";

import { Handle } from "./handles.ts";
import { Message } from "./message.ts";
import { Request, type RequestOptions } from "./request.ts";
import { Selection } from "./selection.ts";
import { type Bytes, toBytes } from "./values.ts";

/** Which links to take. By default, every `<a href>` and `<area href>` in the operator's scope. */
export interface LinkFilter {
  /** Only links at or below what one of these selectors matches. */
  within?: string[];
  /** Only URLs in which one of these regular expressions is found. */
  allow?: string[];
  /** No URL in which one of these regular expressions is found. */
  deny?: string[];
  allowDomains?: string[];
  denyDomains?: string[];
  denyExtensions?: string[];
  kinds?: ("anchor" | "frame" | "image" | "script" | "style" | "media")[];
  /** Also links outside the operator's scope. */
  anyHost?: boolean;
  skipNofollow?: boolean;
  /** Fills in the text of each link. */
  text?: boolean;
}

function filterJson(filter: string | LinkFilter): string {
  if (typeof filter === "string") return JSON.stringify({ within: [filter] });
  const dashed = (key: string): string => key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return JSON.stringify(Object.fromEntries(Object.entries(filter).map(([key, value]) => [dashed(key), value])));
}

export interface ResponseOptions {
  status?: number;
  headers?: Record<string, Bytes>;
}

function create(body: Bytes, { status = 200, headers = {} }: ResponseOptions): http.Response {
  const list = Object.entries(headers).map(([name, value]) => ({ name, value: toBytes(value) }));
  return http.Response.create(status, list, toBytes(body));
}

/** The answer to a request. */
export class Response extends Message<http.Response> {
  #request?: Request;
  #document?: Handle<Document>;

  /** An answer to the request in hand. */
  constructor(body: Bytes | http.Response = "", options?: ResponseOptions) {
    super(body instanceof http.Response ? body : create(body, options ?? {}));
  }

  get request(): Request {
    if (!this.#request?.handle.isAlive) this.#request = new Request(this.handle.use().request());
    return this.#request;
  }

  /** Short for `request.meta`. */
  get meta(): Record<string, any> {
    return this.request.meta;
  }

  get status(): number {
    return this.handle.use().status();
  }

  set status(status: number) {
    this.handle.use().setStatus(status);
  }

  override get body(): Uint8Array {
    return super.body;
  }

  override set body(body: Bytes) {
    super.body = body;
    this.#document = undefined;
  }

  get kind(): "html" | "xml" | "text" | "binary" {
    return this.handle.use().kind();
  }

  /** The body, decoded as a browser would. */
  text(): string {
    return this.handle.use().text();
  }

  json<T = any>(): T {
    return JSON.parse(this.text());
  }

  /** The page as Markdown, with absolute links. */
  markdown(): string {
    return this.handle.use().markdown();
  }

  /** The entries of a sitemap, or the sitemaps that a robots.txt names. */
  sitemap(): Sitemap | null {
    return readSitemap(this.handle.use());
  }

  /** The whole page, for queries. */
  get root(): Selection {
    return new Selection((this.#document ??= new Handle(this.handle.use().document("browser"))));
  }

  css(query: string): Selection {
    return this.root.css(query);
  }

  xpath(query: string): Selection {
    return this.root.xpath(query);
  }

  /** Resolves a link as a browser would on this page. */
  join(href: string): string {
    return this.handle.use().join(href);
  }

  /** A new request for a link on this page. */
  follow(href: string, options?: RequestOptions): Request {
    return new Request(this.handle.use().follow(href), options);
  }

  /** The links that pass a filter, or that are at or below what a selector matches. */
  links(filter: string | LinkFilter = {}): Link[] {
    return findLinks(this.handle.use(), filterJson(filter));
  }

  /** Schedules each new one of {@link links} and says how many. This is much faster than a request per link. */
  followLinks(filter: string | LinkFilter = {}, options?: RequestOptions): number {
    const json = filterJson(filter);
    return followLinks(this.handle.use(), json, new Request(this.url, options).handle.give());
  }
}

/** Why a request did not reach its callback, or why the callback failed. */
export class Failure {
  /** The cause, such as `timeout` or `robots`. */
  readonly kind: string;
  readonly message: string;
  readonly request: Request;
  /** There if one had reached the spider middlewares. */
  readonly response?: Response;

  /** @internal */
  constructor(resource: http.Failure) {
    const failure = new Handle(resource).use();
    const response = failure.response();
    this.kind = failure.kind();
    this.message = failure.message();
    this.request = new Request(failure.request());
    this.response = response ? new Response(response) : undefined;
  }
}
