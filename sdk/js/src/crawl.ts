import * as host from "crawlbox:plugin/crawl@0.1.0";
import * as hostStore from "crawlbox:plugin/store@0.1.0";
import * as system from "crawlbox:plugin/system@0.1.0";

import type { Request } from "./request.ts";
import { fromJson, toBytes, toJson, toText } from "./values.ts";

/** The running crawl. */
export const crawl = {
  /** Sends a request to the frontier, as yielding it does. It cannot be used after that. */
  schedule: (request: Request): void => host.schedule(request.handle.give()),
  /** Puts out an item, as yielding it does. */
  emit: (item: object): void => host.emit(toJson(item)),
  /** A setting, by dotted name or by Scrapy's. */
  setting: <T = unknown>(name: string): T | undefined => fromJson(host.setting(name)),
  /** The names of the operator's proxies, for the meta key `proxy`. */
  proxies: (): string[] => host.proxies(),
  /** Whether the operator's targets and `--allow-host` values cover a URL. */
  inScope: (url: string): boolean => host.inScope(url),
  /** Adds to a counter. */
  count: (name: string, amount: number = 1): void => host.count(name, BigInt(amount)),
  /** Raises a counter to at least this value. */
  countMax: (name: string, value: number): void => host.countMax(name, BigInt(value)),
  /** Keeps a value among the counters. */
  setStat: (name: string, value: unknown): void => host.setStat(name, toJson(value)),
  stat: <T = number>(name: string): T | undefined => fromJson(host.stat(name)),
  stats: (): Record<string, unknown> => JSON.parse(host.stats()),
  /** Sends nothing to the host of a URL for a while. */
  pauseHost: (url: string, seconds: number): void => host.pauseHost(url, seconds),
  /** Ends the crawl once the requests in flight are done. */
  stop: (reason: string): void => host.stop(reason),
};

/** The plugin's own store of JSON values. It lives with the job, and commits with the request in hand. */
export const store = {
  get: <T = unknown>(key: string): T | undefined => fromJson(toText(hostStore.get(key))),
  set: (key: string, value: unknown): void => hostStore.set(key, toBytes(toJson(value))),
  delete: (key: string): void => hostStore.delete(key),
  /** Up to `limit` keys that start with `prefix` and sort after `after`, in order. */
  keys: (prefix: string = "", after?: string, limit: number = 1000): string[] =>
    hostStore.keys(prefix, after ?? null, limit),
};

/** Logs at a level under the plugin's name. `console` reaches the log too. */
export const log = {
  debug: (message: string): void => system.log("debug", String(message)),
  info: (message: string): void => system.log("info", String(message)),
  warning: (message: string): void => system.log("warning", String(message)),
  error: (message: string): void => system.log("error", String(message)),
};
