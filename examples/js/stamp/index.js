import { Discard, Plugin, crawl } from "crawlbox";

/** Marks and counts every request, and keeps the crawl out of /private. */
export default class Stamp extends Plugin {
  static stateless = true;

  /** @param {import("crawlbox").Request} request */
  processRequest(request) {
    request.headers.set("X-Plugin", "stamp");
    crawl.count("stamp/requests");
    if (request.path.startsWith("/private")) throw new Discard("private");
  }
}
