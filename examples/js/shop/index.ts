import { Plugin, type Response, type Results } from "crawlbox";

/** Walks a shop's listing pages and emits each product. */
export default class Shop extends Plugin {
  static stateless = true;

  parse(page: Response): void {
    page.followLinks("nav, .pager");
    page.followLinks(".card", { callback: this.product });
  }

  product(page: Response): Results {
    return {
      url: page.url,
      title: page.css("h1").get(),
      price: page.css(".price").get(),
      sku: page.css(".sku").get(),
    };
  }
}
