//! Crawls a site from inside a program and takes the items as they come.
//!
//!     cargo run --example embed -- https://example.com

use crawlbox::Crawl;
use crawlbox::feed::Feed;
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    crawlbox::isolate_compiling();
    let (sender, mut items) = tokio::sync::mpsc::channel(100);
    let mut crawl = Crawl::new(std::env::args().skip(1));
    crawl.arguments.insert("fields".into(), json!([{"name": "title", "selector": "title"}]));
    crawl.settings.set("DEPTH_LIMIT", 2)?;
    crawl.feeds.push(Feed::Channel(sender));

    let running = tokio::spawn(crawl.run());
    while let Some(item) = items.recv().await {
        let fields = item.fields()?;
        println!("{} {}", fields["url"], fields["title"]);
    }
    let summary = running.await??;
    println!("{}: {} pages", summary.ending.reason(), summary.totals.pages);
    Ok(())
}
