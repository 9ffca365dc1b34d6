//! `crawlbox select`.

use std::time::Instant;

use clap::Args;
use serde_json::Map;

use super::page::Page;
use super::print;
use super::setup_flags::SetupFlags;
use crate::config::table::limits;
use crate::document::{Bindings, Budget, Form, Kind, Query, Shape, Tree, Value};
use crate::error::Explain;
use crate::model::{Request, printable_lines};
use crate::{Error, Result, document};

#[derive(Args)]
pub struct Flags {
    /// The page to fetch, or a saved one
    #[arg(value_name = "URL|FILE")]
    page: String,
    /// CSS, or XPath when it starts with /, ./ or (
    #[arg(value_name = "SELECTOR", required = true)]
    selectors: Vec<String>,
    /// Show each element's outer HTML in place of its text
    #[arg(long)]
    markup: bool,
    /// Build the tree as Scrapy's parser does, which for one adds no <tbody>
    #[arg(long)]
    lxml: bool,
    /// Print one JSON object, with each selector's matches as a list
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: SetupFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let queries = flags.selectors.iter().map(|selector| compile(selector)).collect::<Result<Vec<_>>>()?;
    let page = Page::locate(&flags.page, None)?;
    let crawler = flags.setup.into_crawl(vec![page.url.to_string()])?.prepare().await?;
    let (request, response) = page.answer(&crawler, Request::new(page.url.clone())).await?;

    let settings = crawler.context().settings();
    let budget = || {
        Budget::new(Instant::now() + settings.get(&limits::TIME).duration(), settings.get(&limits::MEMORY))
    };
    let document = response.document(request.url());
    let shape = match document.kind() {
        Kind::Xml => Shape::Xml,
        _ if flags.lxml => Shape::Lxml,
        _ => Shape::Browser,
    };
    let tree = document.tree(shape, &mut budget()).or_failed(|| "reading the page".into())?;
    let form = if flags.markup { Form::Markup } else { Form::Collapsed };

    let (mut text, mut by_selector) = (String::new(), Map::new());
    for query in &queries {
        let matches = matches(tree, query, form, &mut budget()).or_failed(|| "selecting".into())?;
        if matches.is_empty() {
            tracing::warn!("nothing matches {}", query.as_str());
        }
        if queries.len() > 1 {
            text += &format!("# {}\n", query.as_str());
        }
        text.extend(matches.iter().map(|value| printable_lines(value) + "\n"));
        by_selector.insert(query.as_str().into(), matches.into());
    }
    print(&if flags.json { format!("{}\n", serde_json::Value::from(by_selector)) } else { text }).map(|()| 0)
}

/// People trying things out also type XPath such as `count(//a)`, which is no CSS.
fn compile(selector: &str) -> Result<Query> {
    let as_function =
        |error| if selector.contains("(/") { Query::xpath(selector).map_err(|_| error) } else { Err(error) };
    Query::parse(selector).or_else(as_function).map_err(|error| Error::Usage(error.to_string()))
}

fn matches(
    tree: &Tree,
    query: &Query,
    form: Form,
    budget: &mut Budget,
) -> Result<Vec<String>, document::Error> {
    match tree.select(query, 0, &Bindings::default(), None, budget)? {
        Value::Nodes(nodes) => nodes.into_iter().map(|node| tree.string(node, form, budget)).collect(),
        Value::Scalar(scalar) => Ok(vec![scalar.to_string()]),
    }
}
