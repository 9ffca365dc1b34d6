import type { Request } from "./request.ts";
import type { Failure, Response } from "./response.ts";

export type Item = Record<string, any>;

type Maybe<T> = T | void;

/** What a callback gives: items and requests, from a generator, in an array or alone. */
export type Results = Maybe<Iterable<object | undefined> | object>;

/** Nothing to go on, a response to use, or a request to send in place of the one in hand. */
export type Verdict = Maybe<Request | Response>;

/** What a spider put out. */
export interface Output {
  requests: Request[];
  items: Item[];
}

/** Throw it to drop the request, response or item in hand. It is no error. */
export class Discard extends Error {}

/**
 * The methods that a plugin has decide its roles, and it may fill several. Its other public fields are its
 * config: their values are the defaults, and text from the command line is read as the default's type.
 * No method may be async, since a plugin has nothing to wait for.
 */
export class Plugin {
  /** Shown by `crawlbox plugins`. */
  declare static version?: string;
  /** The grants that the plugin would use. */
  declare static wantedGrants?: string[];
  /** Promises that no hook depends on what an earlier one left in memory. Each thread then gets an instance. */
  declare static stateless?: boolean;
  /** The default place of a middleware or pipeline in its chain, 543 unless given. */
  declare static order?: number;

  /** Where a spider starts. URL targets replace it. */
  declare startUrls?: string[];
  /** Keeps a spider to these domains and their subdomains. */
  declare allowedDomains?: string[];
  /** A spider's own settings, by dotted name or by Scrapy's. The operator's win. */
  declare settings?: Record<string, unknown>;

  /** Checks the config and gets ready. An error stops the start. */
  open?(): void;
  /** Called when the crawl ends or the plugin is replaced. */
  close?(reason: string): void;

  /** Gives the start requests, by default one for each of `startUrls`. A generator is read as there is room. */
  start?(): Results;
  /** Handles a response whose request names no callback. */
  parse?(response: Response): Results;
  /** Called when nothing is left. Give a request, or true, to keep the crawl open. */
  onIdle?(): Results | Maybe<boolean>;

  /** Runs from low order to high on the way to the network. */
  processRequest?(request: Request): Verdict;
  /** Runs from high order to low on the way back. */
  processResponse?(response: Response): Verdict;
  /** Runs from high order to low on a failed download or a drop. */
  processException?(failure: Failure): Verdict;

  /** May return those of a batch of start requests to keep. */
  processStartRequests?(requests: Request[]): Maybe<Iterable<Request>>;
  /** Throw {@link Discard} to keep the response from its callback. */
  processSpiderInput?(response: Response): void;
  /** May change `output` or return another. There is no response after a failed download. */
  processSpiderOutput?(output: Output, origin: Request, response?: Response): Maybe<Output>;
  /** Sees a rejected response or an error of the spider. True means handled. */
  processSpiderException?(failure: Failure): Maybe<boolean>;

  /** May change the item, return another or throw {@link Discard}. */
  processItem?(item: Item): Maybe<Item>;
}
