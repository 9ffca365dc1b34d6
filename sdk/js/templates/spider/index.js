import { Plugin } from "crawlbox";

/** Emits each page's title and follows its link to the next page. */
export default class extends Plugin {
  static stateless = true;

  /** @param {import("crawlbox").Response} page */
  *parse(page) {
    yield { url: page.url, title: page.css("title").get() };
    page.followLinks("a[rel=next], a.next, .next a");
  }
}
