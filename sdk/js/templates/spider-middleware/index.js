import { Plugin, crawl } from "crawlbox";

/** Counts the requests and items that the spider puts out. Remove some from `output` to drop them. */
export default class extends Plugin {
  static stateless = true;

  /** @param {import("crawlbox").Output} output */
  processSpiderOutput(output) {
    crawl.count("{{name}}/requests", output.requests.length);
    crawl.count("{{name}}/items", output.items.length);
  }
}
