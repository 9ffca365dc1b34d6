import { Plugin } from "crawlbox";

/** Sets a header on every request. */
export default class extends Plugin {
  static stateless = true;

  /** @param {import("crawlbox").Request} request */
  processRequest(request) {
    request.headers.set("X-Plugin", "{{name}}");
  }
}
