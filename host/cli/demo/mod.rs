//! `crawlbox demo`.

mod shop;

use std::convert::Infallible;
use std::path::PathBuf;

use clap::Args;
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

use super::crawl::run_and_report;
use super::log;
use super::setup_flags::SetupFlags;
use crate::error::Explain;
use crate::feed::Feed;
use crate::{Crawl, Result};

#[derive(Args)]
pub struct Flags {
    /// How many products the shop has
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    products: u32,
    /// Write the items to this file [default: JSON Lines on stdout]
    #[arg(short = 'O', long = "overwrite-output", value_name = "FILE")]
    replace: Option<PathBuf>,
    /// Only serve the shop, until Ctrl-C, to try crawls of your own on it
    #[arg(long)]
    serve: bool,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let listening = || "serving the demo shop".to_owned();
    let listener = TcpListener::bind(("127.0.0.1", flags.port)).await.or_failed(listening)?;
    let url = format!("http://{}/", listener.local_addr().or_failed(listening)?);
    let server = tokio::spawn(serve(listener, flags.products));
    if flags.serve {
        log::say(&format!("Serving a shop of {} products at {url}", flags.products));
        return server.await.map(|()| 0).or_failed(listening);
    }
    log::say(&format!(
        "Crawling a shop of {} products at {url} with the sandboxed spider `shop`",
        flags.products
    ));
    let mut crawl = Crawl { plugins: None, ..SetupFlags::default().into_crawl(vec!["shop".into(), url])? };
    crawl.feeds.push(flags.replace.map_or(Feed::Stdout, Feed::Replace));
    run_and_report(crawl, None).await
}

async fn serve(listener: TcpListener, products: u32) {
    while let Ok((stream, _)) = listener.accept().await {
        let answer = service_fn(move |request: http::Request<_>| {
            let (status, page) = shop::page(request.uri().path(), products)
                .map_or((404, "Not found".into()), |page| (200, page));
            let response =
                http::Response::builder().status(status).header("content-type", "text/html; charset=utf-8");
            std::future::ready(Ok::<_, Infallible>(
                response.body(Full::<bytes::Bytes>::from(page)).unwrap_or_default(),
            ))
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), answer));
    }
}
