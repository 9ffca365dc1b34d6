/**
 * Write crawlbox spiders, middlewares and pipelines in JavaScript or TypeScript.
 *
 * A plugin is the default export of its module: a class that extends {@link Plugin}. A request, response,
 * failure or selection lives in the host, and only until the hook returns. Keep its values, never the thing.
 */
/// <reference path="./host.d.ts" />

export { crawl, log, store } from "./crawl.ts";
export { Request, type RequestOptions } from "./request.ts";
export { Failure, Response, type LinkFilter } from "./response.ts";
export { Discard, Plugin, type Item, type Output, type Results, type Verdict } from "./roles.ts";
export { Selection } from "./selection.ts";
