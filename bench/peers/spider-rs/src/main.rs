//! peer-spider links|extract|shop BASE -> JSON lines on stdout.
use scraper::{Html, Selector};
use serde_json::json;
use spider::{configuration::RedirectPolicy, page::Page, tokio, website::Website};
use std::io::{BufWriter, Write};
use std::sync::{Arc, LazyLock, Mutex};
use tokio::sync::broadcast::error::RecvError;
#[global_allocator]
static GLOBAL: mimalloc::MiMalloc = mimalloc::MiMalloc;
static SEL: LazyLock<[Selector; 5]> =
    LazyLock::new(|| ["title", "h1", "h2", ".price", ".sku"].map(|s| Selector::parse(s).unwrap()));

fn line(job: &str, page: &Page) -> String {
    let mut row = json!({"url": page.get_url(), "status": page.status_code.as_u16()});
    if job != "links" && page.status_code == 200 {
        let doc = Html::parse_document(&page.get_html_cow());
        let text = |e: scraper::ElementRef| e.text().collect::<String>().trim().to_owned();
        let first = |i: usize| doc.select(&SEL[i]).next().map(text).unwrap_or_default();
        if job == "shop" {
            row["title"] = first(1).into();
            row["price"] = first(3).into();
            row["sku"] = first(4).into();
        } else {
            row["title"] = first(0).into();
            row["h1"] = first(1).into();
            row["h2"] = doc.select(&SEL[2]).map(text).collect::<Vec<_>>().into();
        }
    }
    row.to_string()
}

fn main() {
    let a: Vec<String> = std::env::args().collect();
    let job: &'static str = a[1].clone().leak();
    // The channel is lossy (broadcast); a lagging run exits 3.
    let cap = std::env::var("CAP").map_or(1024, |s| s.parse().unwrap());
    let out = Arc::new(Mutex::new(BufWriter::new(std::io::stdout())));
    let rt = tokio::runtime::Builder::new_multi_thread().enable_all().build().unwrap();
    let lost = rt.block_on(async {
        let mut w = Website::new(&format!("{}index.html", a[2]));
        w.with_concurrency_limit(Some(64))
            .with_delay(0)
            .with_respect_robots_txt(false)
            .with_subdomains(false)
            .with_tld(false)
            .with_retry(0)
            .with_depth(0)
            .with_redirect_policy(RedirectPolicy::None)
            .with_modify_headers(false)
            .with_user_agent(Some("peer"));
        let mut rx = w.subscribe(cap);
        let o = out.clone();
        let sub = tokio::spawn(async move {
            let (mut lost, mut tasks) = (0, tokio::task::JoinSet::new());
            loop {
                match rx.recv().await {
                    Ok(p) if job == "links" => writeln!(o.lock().unwrap(), "{}", line(job, &p)).unwrap(),
                    Ok(p) => {
                        let o = o.clone();
                        tasks.spawn(async move {
                            let l = line(job, &p);
                            writeln!(o.lock().unwrap(), "{l}").unwrap()
                        });
                        while tasks.try_join_next().is_some() {}
                    }
                    Err(RecvError::Lagged(n)) => lost += n,
                    Err(RecvError::Closed) => break,
                }
            }
            while tasks.join_next().await.is_some() {}
            lost
        });
        w.crawl().await;
        w.unsubscribe();
        sub.await.unwrap()
    });
    out.lock().unwrap().flush().unwrap();
    if lost > 0 {
        eprintln!("subscriber lagged: {lost} pages lost");
        std::process::exit(3);
    }
}
