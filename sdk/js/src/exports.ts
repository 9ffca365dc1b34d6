/** Connects the contract's exports to the plugin. A thrown string is the error of a `result`. */

import type * as http from "crawlbox:plugin/http@0.1.0";

import { explain } from "./errors.ts";
import { dropHeld } from "./handles.ts";
import { describe, open, plugin } from "./plugin.ts";
import { Request } from "./request.ts";
import { Failure, Response } from "./response.ts";
import { drain, settled, sourceOf } from "./results.ts";
import { Discard, type Output, type Verdict } from "./roles.ts";
import { parseItem, toJson } from "./values.ts";

const START_BATCH = 256;

type Variant = { tag: string; val?: unknown };

/** Runs a hook, and turns what it gave into the contract's answer. */
function run<T, R>(hook: () => T, answer: (value: T) => R, discarded?: (reason: string) => R): R {
  try {
    return answer(settled(hook()));
  } catch (error) {
    if (discarded && error instanceof Discard) return discarded(error.message || "discarded");
    throw explain(error).toWellFormed();
  } finally {
    dropHeld();
  }
}

const nothing = (): undefined => undefined;
const discard = (val: string): Variant => ({ tag: "discard", val });

export const lifecycle = {
  describe,
  open: (config: string) =>
    run(
      () => open(config),
      (activation) => activation,
    ),
  close: (reason: string) => run(() => plugin?.close?.(reason), nothing),
};

function callBack(name: string, argument: Response | Failure): void {
  const call = (): unknown => {
    const method = plugin[name];
    if (typeof method !== "function") throw new TypeError(`the spider has no method ${name}`);
    return method.call(plugin, argument);
  };
  return run(call, (results) => void drain(sourceOf(results)));
}

function* startRequests(): Iterator<Request> {
  for (const url of plugin.startUrls ?? []) yield new Request(url);
}

let starting: Iterator<unknown> | undefined;

export const spider = {
  start: () =>
    run(
      () => starting ?? (plugin.start ? sourceOf(plugin.start()) : startRequests()),
      (source) => drain((starting = source), START_BATCH),
    ),
  parse: (_: number, response: http.Response, callback: string) =>
    callBack(callback || "parse", new Response(response)),
  onError: (_: number, failure: http.Failure, errback: string) => callBack(errback, new Failure(failure)),
  onIdle: () =>
    run<unknown, boolean>(
      () => plugin.onIdle?.(),
      (results) => (typeof results === "boolean" ? results : drain(sourceOf(results))),
    ),
};

/** Returning what is in hand, as Scrapy's middlewares do, means going on. */
function judge<T>(inHand: T, hook: (inHand: T) => Verdict): Variant {
  const answer = (verdict: unknown): Variant => {
    if (verdict == null || verdict === inHand) return { tag: "proceed" };
    if (verdict instanceof Response) return { tag: "respond", val: verdict.handle.give() };
    if (verdict instanceof Request) return { tag: "reschedule", val: verdict.handle.give() };
    throw new TypeError(`a downloader middleware returns nothing, a Request or a Response, not ${String(verdict)}`);
  };
  return run(() => hook(inHand), answer, discard);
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
  processStartRequests(_: number, resources: http.Request[]) {
    const requests = wrapped(resources);
    return run(
      () => plugin.processStartRequests?.(requests),
      (kept) => given(kept ?? requests),
    );
  },
  processSpiderInput: (_: number, response: http.Response) =>
    run<unknown, string | undefined>(() => plugin.processSpiderInput?.(new Response(response)), nothing, String),
  processSpiderOutput(
    _: number,
    origin: http.Request,
    response: http.Response | null,
    { requests, items }: { requests: http.Request[]; items: string[] },
  ) {
    const output: Output = { requests: wrapped(requests), items: items.map(parseItem) };
    const context = [new Request(origin), response ? new Response(response) : undefined] as const;
    const answer = (kept: Output): object => ({ items: kept.items.map(toJson), requests: given(kept.requests) });
    return run(
      () => plugin.processSpiderOutput?.(output, ...context),
      (kept) => answer(kept ?? output),
    );
  },
  processSpiderException: (_: number, failure: http.Failure) =>
    run(() => plugin.processSpiderException?.(new Failure(failure)), Boolean),
};

export const pipeline = {
  processItem(_: number, json: string) {
    const item = parseItem(json);
    const answer = (kept: unknown): Variant => ({ tag: "replace", val: toJson(kept ?? item) });
    return run(() => plugin.processItem?.(item), answer, discard);
  },
};
