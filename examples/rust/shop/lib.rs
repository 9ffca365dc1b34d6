//! Walks a shop's listing pages and emits each product. `crawlbox demo` runs this.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Shop;

impl Plugin for Shop {
    const STATELESS: bool = true;
}

impl Spider for Shop {
    fn parse(&mut self, page: &Response, callback: &str) -> Result {
        if callback == "product" {
            return emit(json!({
                "url": page.url(),
                "title": page.css("h1").get()?,
                "price": page.css(".price").get()?,
                "sku": page.css(".sku").get()?,
            }));
        }
        page.follow_links(&Links::at("nav, .pager"), "listing")?;
        page.follow_links(&Links::at(".card"), "product")
    }
}

plugin!(Shop: Spider);
