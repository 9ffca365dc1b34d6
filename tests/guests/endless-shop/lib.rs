//! Answers every request with a page of a shop, so that a long crawl needs no sockets.

use crawlbox_sdk::prelude::*;

const PER_PAGE: u32 = 100;

#[derive(Deserialize)]
struct EndlessShop {
    pages: u32,
}

impl Plugin for EndlessShop {}

impl DownloaderMiddleware for EndlessShop {
    fn part(&self) -> Part {
        Part::at(950).hooks(Hooks::PROCESS_REQUEST)
    }

    fn process_request(&mut self, request: &Request) -> Result<Verdict> {
        let url = request.url();
        let number: u32 = url.rsplit('/').next().unwrap_or_default().parse()?;
        let body = if url.contains("/product/") {
            format!("<h1>Product {number}</h1><p class=price>1.00<p class=sku>S{number}")
        } else {
            let products = number * PER_PAGE..(number + 1) * PER_PAGE;
            let cards: String =
                products.map(|id| format!("<a class=card href=/product/{id}>.</a>")).collect();
            format!("{cards}<nav><a href=/list/{}>next</a></nav>", (number + 1) % self.pages)
        };
        Ok(Verdict::Respond(Response::new(200, "text/html; charset=utf-8", body)?))
    }
}

plugin!(EndlessShop: DownloaderMiddleware);
