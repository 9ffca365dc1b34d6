// The part of the contract that the SDK uses, as jco presents it. A failed `result` throws.

declare module "crawlbox:plugin/documents@0.1.0" {
  export type Syntax = "css" | "xpath";
  export type Form = "markup" | "text" | "collapsed";
  export type Value =
    | { tag: "nodes"; val: number[] }
    | { tag: "text"; val: string }
    | { tag: "number"; val: number }
    | { tag: "boolean"; val: boolean };
  export class Document {
    static parse(markup: string, shape: "browser" | "xml"): Document;
    select(context: number[], syntax: Syntax, query: string): number[];
    extract(context: number[], syntax: Syntax, query: string, form: Form, limit: number | null): string[];
    evaluate(context: number, xpath: string, variables: [string, Value][], namespaces: [string, string][]): Value;
    strings(nodes: number[], form: Form): string[];
    attribute(node: number, name: string): string | null;
    withoutNamespaces(): Document;
  }
}

declare module "crawlbox:plugin/http@0.1.0" {
  import type { Document } from "crawlbox:plugin/documents@0.1.0";
  export type Header = { name: string; value: Uint8Array };
  export type Cookie = { name: string; value: string; domain?: string | null; path?: string | null };
  export type Dedupe = "when-queued" | "never" | "not-this-once" | "on-arrival";
  export class Message {
    url(): string;
    header(name: string): Uint8Array | null;
    headers(): Header[];
    setHeader(name: string, value: Uint8Array): void;
    addHeader(name: string, value: Uint8Array): void;
    removeHeader(name: string): void;
    body(): Uint8Array;
    setBody(body: Uint8Array): void;
  }
  export class Request extends Message {
    static create(url: string): Request;
    copy(): Request;
    derive(url: string): Request;
    method(): string;
    setMethod(method: string): void;
    cookies(): Cookie[];
    setCookies(cookies: Cookie[]): void;
    callback(): string;
    setCallback(name: string): void;
    errback(): string;
    setErrback(name: string): void;
    priority(): number;
    setPriority(priority: number): void;
    setDelay(seconds: number): void;
    setTimeout(seconds: number): void;
    fingerprint(): string;
    setDedupe(dedupe: Dedupe): void;
    setDedupeKey(key: string): void;
    meta(key: string): string | null;
    allMeta(): string;
    setMeta(key: string, value: string): void;
    removeMeta(key: string): void;
  }
  export class Response extends Message {
    static create(status: number, headers: Header[], body: Uint8Array): Response;
    request(): Request;
    status(): number;
    setStatus(status: number): void;
    kind(): "html" | "xml" | "text" | "binary";
    text(): string;
    document(shape: "browser"): Document;
    markdown(): string;
    join(href: string): string;
    follow(href: string): Request;
  }
  export class Failure {
    kind(): string;
    message(): string;
    request(): Request;
    response(): Response | null;
  }
}

declare module "crawlbox:plugin/crawl@0.1.0" {
  import type { Request } from "crawlbox:plugin/http@0.1.0";
  export function schedule(request: Request): void;
  export function emit(item: string): void;
  export function setting(name: string): string | null;
  export function proxies(): string[];
  export function inScope(url: string): boolean;
  export function count(name: string, amount: bigint): void;
  export function countMax(name: string, value: bigint): void;
  export function setStat(name: string, value: string): void;
  export function stat(name: string): string | null;
  export function stats(): string;
  export function pauseHost(url: string, seconds: number): void;
  export function stop(reason: string): void;
}

declare module "crawlbox:plugin/links@0.1.0" {
  import type { Request, Response } from "crawlbox:plugin/http@0.1.0";
  export type Link = { url: string; text: string; nofollow: boolean };
  export function findLinks(response: Response, filter: string): Link[];
  export function followLinks(response: Response, filter: string, template: Request): number;
}

declare module "crawlbox:plugin/sitemaps@0.1.0" {
  import type { Response } from "crawlbox:plugin/http@0.1.0";
  export type Entry = {
    url: string;
    lastmod: string | null;
    changefreq: string | null;
    priority: string | null;
    alternates: string[];
  };
  export type Sitemap = { isIndex: boolean; entries: Entry[] };
  export function readSitemap(response: Response): Sitemap | null;
}

declare module "crawlbox:plugin/setup@0.1.0" {
  export class Activation {
    addPart(name: string, role: string, order: number, hooks: Record<string, boolean>): number;
    setStateless(): void;
    setDomains(domains: string[]): void;
    setSetting(name: string, value: string): void;
  }
}

declare module "crawlbox:plugin/store@0.1.0" {
  export function get(key: string): Uint8Array | null;
  export function set(key: string, value: Uint8Array): void;
  function remove(key: string): void;
  export { remove as delete };
  export function keys(prefix: string, after: string | null, limit: number): string[];
}

declare module "crawlbox:plugin/system@0.1.0" {
  export function log(level: "debug" | "info" | "warning" | "error", message: string): void;
  export function random(): bigint;
}

declare module "crawlbox:plugin/urls@0.1.0" {
  export function split(url: string): { path: string };
}
