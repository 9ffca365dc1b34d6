/** Connects the contract's exports to the plugin. A thrown string is the error of a `result`. */

import type * as http from "crawlbox:plugin/http@0.1.0";

import { explain } from "./errors.ts";
import { dropHeld } from "./handles.ts";
import { describe, open, plugin } from "./plugin.ts";
import { Request } from "./request.ts";
import { Failure, Response } from "./response.ts";
import { type Source, drain, sourceOf } from "./results.ts";
import { Discard, type Output, type Verdict } from "./roles.ts";
import { parseItem, toJson } from "./values.ts";

type Variant = { tag: string; val?: unknown };

async function run<T>(hook: () => T | Promise<T>, discarded?: (reason: string) => T): Promise<T> {
  try {
    return await hook();
  } catch (error) {
    if (discarded && error instanceof Discard) return discarded(error.message || "discarded");
    throw explain(error);
  } finally {
    dropHeld();
  }
}

const discard = (val: string): Variant => ({ tag: "discard", val });

export const lifecycle = {
  describe,
  open: (config: string) => run(() => open(config)),
  close: (reason: string) => run(async () => void (await plugin?.close?.(reason))),
};

async function callBack(name: string, argument: Response | Failure): Promise<void> {
  const method = plugin[name];
  if (typeof method !== "function") throw new TypeError(`the spider has no method ${name}`);
  const results = method.call(plugin, argument);
  await drain(sourceOf(results instanceof Promise ? await results : results));
}

function* startRequests(): Iterator<Request> {
  for (const url of plugin.startUrls ?? []) yield new Request(url);
}

let starting: Source | undefined;

export const spider = {
  start: () =>
    run(async () => drain((starting ??= plugin.start ? sourceOf(await plugin.start()) : startRequests()), true)),
  parse: (_: number, response: http.Response, callback: string) =>
    run(() => callBack(callback || "parse", new Response(response))),
  onError: (_: number, failure: http.Failure, errback: string) => run(() => callBack(errback, new Failure(failure))),
  onIdle: () =>
    run(async () => {
      const results = await plugin.onIdle?.();
      return typeof results === "boolean" ? results : drain(sourceOf(results));
    }),
};

/** Returning what is in hand, as Scrapy's middlewares do, means going on. */
function judge<T>(inHand: T, hook: (inHand: T) => Verdict): Promise<Variant> {
  return run(async () => {
    const verdict = await hook(inHand);
    if (verdict == null || verdict === inHand) return { tag: "proceed" };
    if (verdict instanceof Response) return { tag: "respond", val: verdict.handle.give() };
    if (verdict instanceof Request) return { tag: "reschedule", val: verdict.handle.give() };
    throw new TypeError(`a downloader middleware returns nothing, a Request or a Response, not ${String(verdict)}`);
  }, discard);
}

export const downloaderMiddleware = {
  processRequest: (_: number, request: http.Request) =>
    judge(new Request(request), (inHand) => plugin.processRequest?.(inHand)),
  processResponse: (_: number, response: http.Response) =>
    judge(new Response(response), (inHand) => plugin.processResponse?.(inHand)),
  processException: (_: number, failure: http.Failure) =>
    judge(new Failure(failure), (inHand) => plugin.processException?.(inHand)),
};

const wrapped = (requests: http.Request[]): Request[] => requests.map((request) => new Request(request));

function given(requests: Iterable<Request>): http.Request[] {
  const handles = Array.from(new Set(requests), (request) => request.handle);
  // All are checked first, so that an error leaves none half given.
  for (const handle of handles) handle.use();
  return handles.map((handle) => handle.give());
}

export const spiderMiddleware = {
  processStartRequests: (_: number, resources: http.Request[]) =>
    run(async () => {
      const requests = wrapped(resources);
      return given((await plugin.processStartRequests?.(requests)) ?? requests);
    }),
  processSpiderInput: (_: number, response: http.Response) =>
    run<string | undefined>(
      async () => void (await plugin.processSpiderInput?.(new Response(response))),
      (reason) => reason,
    ),
  processSpiderOutput: (
    _: number,
    origin: http.Request,
    response: http.Response | undefined,
    { requests, items }: { requests: http.Request[]; items: string[] },
  ) =>
    run(async () => {
      const context = [new Request(origin), response && new Response(response)] as const;
      const output: Output = { requests: wrapped(requests), items: items.map(parseItem) };
      const kept = (await plugin.processSpiderOutput?.(output, ...context)) ?? output;
      return { items: kept.items.map(toJson), requests: given(kept.requests) };
    }),
  processSpiderException: (_: number, failure: http.Failure) =>
    run(async () => Boolean(await plugin.processSpiderException?.(new Failure(failure)))),
};

export const pipeline = {
  processItem: (_: number, json: string) =>
    run(async (): Promise<Variant> => {
      const item = parseItem(json);
      return { tag: "replace", val: toJson((await plugin.processItem?.(item)) ?? item) };
    }, discard),
};
