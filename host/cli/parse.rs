//! `crawlbox parse`.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value, json};

use super::page::Page;
use super::setup_flags::{SetupFlags, pair};
use super::{log, print};
use crate::error::Explain;
use crate::middleware::Output;
use crate::model::{Request, printable_lines};
use crate::{Error, Result};

#[derive(Args)]
pub struct Flags {
    /// The spider: its name or its file
    target: String,
    /// The page to fetch, or a saved one
    #[arg(value_name = "URL|FILE")]
    page: String,
    /// The callback to run, in place of the spider's default one
    #[arg(long, value_name = "NAME")]
    callback: Option<String>,
    /// Give the request a meta value, as JSON or as text
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    meta: Vec<(String, String)>,
    /// The URL that a saved page came from [default: http://localhost/]
    #[arg(long)]
    url: Option<String>,
    /// Exit with 1 unless the output has the same lines as this file, in any order
    #[arg(long, value_name = "FILE")]
    expect: Option<PathBuf>,
    #[command(flatten)]
    setup: SetupFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let expected = flags.expect.as_deref().map(read_expected).transpose()?;
    let page = Page::locate(&flags.page, flags.url.as_deref())?;
    if flags.target.contains("://") {
        return Err(Error::Usage(
            "name the spider first and the page second: crawlbox parse SPIDER URL".into(),
        ));
    }
    let crawler = flags.setup.into_crawl(vec![flags.target, page.url.to_string()])?.prepare().await?;
    let mut request = Request::new(page.url.clone());
    request.callback = flags.callback.unwrap_or_default().into();
    for (key, written) in flags.meta {
        request.meta.set(&key, serde_json::from_str(&written).unwrap_or(Value::String(written)));
    }
    let (request, response) = page.answer(&crawler, request).await?;
    let (output, failure) = crawler.parse_alone(request, response).await;

    let lines = lines_of(&output);
    print(&lines.iter().map(|line| format!("{line}\n")).collect::<String>())?;
    if let Some(failure) = failure {
        tracing::error!("{}", printable_lines(&failure.message));
        return Ok(3);
    }
    log::say(&format!("items: {}, requests: {}", output.items.len(), output.requests.len()));
    expected.map_or(Ok(()), |expected| compare(expected, &lines)).map(|()| 0)
}

fn lines_of(output: &Output) -> Vec<String> {
    let items = output.items.iter().map(|item| format!("{{\"item\":{}}}", item.as_json()));
    items
        .chain(output.requests.iter().map(|request| json!({ "request": described(request) }).to_string()))
        .collect()
}

/// Only what differs from a plain GET, so that a saved expectation stays short.
fn described(request: &Request) -> Map<String, Value> {
    let text = |bytes: &[u8]| Value::from(String::from_utf8_lossy(bytes));
    let headers = request.headers.keys().map(|name| {
        let values: Vec<_> = request.headers.get_all(name).iter().map(|value| value.as_bytes()).collect();
        (name.to_string(), text(&values.join(&b", "[..])))
    });
    let cookies = request.cookies.iter().map(|cookie| (cookie.name.clone(), cookie.value.as_str().into()));
    let meta =
        request.meta.iter().map(|(key, json)| (key.into(), serde_json::from_str(json).unwrap_or_default()));
    let fields = [
        ("url", request.url().as_str().into(), Value::Null),
        ("method", request.method.as_str().into(), json!("GET")),
        ("callback", request.callback.as_str().into(), json!("")),
        ("errback", request.errback.as_str().into(), json!("")),
        ("priority", request.priority.into(), json!(0)),
        ("dont_filter", request.dedupe.dont_filter.into(), json!(false)),
        ("headers", Value::Object(headers.collect()), json!({})),
        ("cookies", Value::Object(cookies.collect()), json!({})),
        ("body", text(&request.body), json!("")),
        ("meta", Value::Object(meta.collect()), json!({})),
    ];
    fields
        .into_iter()
        .filter(|(_, value, usual)| value != usual)
        .map(|(name, value, _)| (name.into(), value))
        .collect()
}

/// JSON values, however they are laid out. A list stands for its elements.
fn read_expected(path: &Path) -> Result<Vec<Value>> {
    let about = || format!("the expected output {}", path.display());
    let bytes = std::fs::read(path).or_usage(about)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let values = serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<Vec<Value>, _>>()
        .or_usage(about)?;
    Ok(values
        .into_iter()
        .flat_map(|value| if let Value::Array(list) = value { list } else { vec![value] })
        .collect())
}

fn compare(expected: Vec<Value>, lines: &[String]) -> Result<()> {
    let found =
        lines.iter().map(|line| serde_json::from_str(line).or_failed(|| "comparing the output".into()));
    let signed = expected.into_iter().map(|value| Ok((value, -1))).chain(found.map(|value| Ok((value?, 1))));
    let mut surplus = std::collections::BTreeMap::<String, isize>::new();
    for entry in signed {
        let (mut value, sign): (Value, isize) = entry?;
        value.sort_all_objects();
        *surplus.entry(value.to_string()).or_default() += sign;
    }
    let differences = surplus.iter().flat_map(|(line, count)| {
        std::iter::repeat_n(format!("\n{} {line}", if *count < 0 { '-' } else { '+' }), count.unsigned_abs())
    });
    match differences.collect::<String>() {
        none if none.is_empty() => Ok(()),
        lines => {
            Err(Error::Failed(format!("the output is not as expected (- missing, + unexpected):{lines}")))
        }
    }
}
