import { Plugin } from "crawlbox";

/** Adds a field to every item. Throw a `Discard` to drop one. */
export default class extends Plugin {
  static stateless = true;

  /** @param {import("crawlbox").Item} item */
  processItem(item) {
    item.pipeline = "{{name}}";
  }
}
