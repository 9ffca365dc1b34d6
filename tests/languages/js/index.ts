// Fills every role. tests/languages/roles.rs says what must come of it.
import { Discard, type Failure, type Item, type Output, Plugin, Request, Response, crawl, store } from "crawlbox";

export default class extends Plugin {
  limit = 1;
  #decoded = new TextDecoder().decode(Uint8Array.of(0xff, ...new TextEncoder().encode("é€😀")));

  open() {
    if (this.#decoded !== "\uFFFDé€😀") throw new Error(`misread ${this.#decoded}`);
    console.log(`opened with ${this.limit + 1}`);
  }

  close(reason: string) {
    console.error(`closed as ${reason}`);
  }

  *start() {
    const [home] = this.startUrls!;
    const early = Array.from({ length: 300 }, (_, number) => new Request(`${home}unwanted/${number}`));
    yield* early;
    yield new Request(home);
  }

  *parse(page: Response) {
    const rows = Array.from(page.css("li"), (row) => row.xpath("./b").get());
    yield { url: page.url, title: page.css("title").get(), rows, missing: page.css("h6").get() };
    const post = { method: "POST", body: "a=é", headers: { "X-Own": "1" }, meta: { tag: ["t"] } };
    yield page.follow("/post", { callback: "leaf", ...post });
    for (const link of page.css("a::attr(href)").all())
      yield page.follow(link, { callback: this.leaf, errback: "failed" });
    yield page.follow("/rejected");
  }

  leaf(page: Response) {
    if (page.url.endsWith("/wrong")) page.css("p[").get(); // fails here
    if (page.url.endsWith("/crash")) (undefined as any).boom(); // crashes here
    if (page.url.endsWith("/more")) return this.more(page);
    return { url: page.url, size: page.body.length, mark: page.headers.get("x-mark"), tag: page.meta.tag ?? null };
  }

  more(page: Response) {
    const request = new Request(page.url, { cookies: [{ name: "a", value: "b", path: "/p" }], priority: -3 });
    const { name, value, path } = request.cookies[0];
    store.set("k1", 1);
    const [entry] = page.sitemap()!.entries;
    return {
      url: page.url,
      cookie: [name, value, path],
      priority: request.copy().priority,
      keys: store.keys("k"),
      entry: [entry.url, entry.lastmod],
      markup: page.root.withoutNamespaces().css("lastmod").markup().get(),
    };
  }

  failed(failure: Failure) {
    return { url: failure.request.url, kind: failure.kind };
  }

  onIdle() {
    crawl.count("own/idle");
  }

  processRequest(request: Request) {
    if (request.url.endsWith("/made")) return new Response("made", { headers: { "content-type": "text/plain" } });
    if (request.url.endsWith("/moved")) return request.derive(new URL("target", request.url));
    if (request.url.endsWith("/dropped")) throw new Discard("unwanted");
  }

  processResponse(response: Response) {
    response.headers.set("X-Mark", String(response.status));
    if (response.url.endsWith("/target")) response.body = response.body;
    return response;
  }

  processException() {
    crawl.count("own/exceptions");
  }

  processStartRequests(requests: Request[]) {
    return requests.filter((request) => !request.url.includes("/unwanted/"));
  }

  processSpiderInput(response: Response) {
    if (response.url.endsWith("/rejected")) throw new Discard("unwanted");
  }

  processSpiderOutput(output: Output) {
    output.requests = output.requests.filter((request) => !request.url.endsWith("/filtered"));
  }

  processSpiderException(failure: Failure) {
    if (failure.kind !== "rejected") return false;
    crawl.emit({ url: failure.request.url, kind: failure.kind, id: 9007199254740993n });
    return true;
  }

  processItem(item: Item) {
    if (item.url.endsWith("/junk")) throw new Discard("junk");
    store.set("items", (store.get<number>("items") ?? 0) + 1);
    item.count = store.get("items");
  }
}
