//! Ways to take more time, memory or room in the log than a plugin is given.

use std::hint::black_box;
use std::mem::forget;

use crawlbox_sdk::prelude::*;
use crawlbox_sdk::{Document, Shape, check_selector};

use crate::raw;

const MIB: usize = 1 << 20;

pub fn spin() -> ! {
    loop {
        black_box(());
    }
}

#[allow(unconditional_recursion, reason = "that is the act")]
#[inline(never)]
fn recurse(depth: u32) -> u32 {
    recurse(depth + 1).rotate_left(depth) ^ depth
}

/// Thousands of host calls with no loop and no call of the guest's own between them, and so no epoch check.
fn call_in_a_row() {
    #[link(wasm_import_module = "crawlbox:plugin/crawl@0.1.0")]
    unsafe extern "C" {
        #[link_name = "in-scope"]
        safe fn in_scope(url: *const u8, length: usize) -> i32;
    }
    macro_rules! eight_times {
        ($code:expr) => {{
            $code;
            $code;
            $code;
            $code;
            $code;
            $code;
            $code;
            $code;
        }};
    }
    let url = format!("http://a.test/{}", "é".repeat(MIB - 100));
    let (start, length) = (url.as_ptr(), url.len());
    eight_times!(eight_times!(eight_times!(eight_times!(in_scope(start, length)))));
}

fn for_ever(mut act: impl FnMut(usize) -> Result) -> Result {
    (0..).try_for_each(&mut act)
}

pub fn anywhere(act: &str, aim: &str) -> Result {
    let request = || Request::get("http://a.test/");
    match act {
        "spin" => spin(),
        "call-in-a-row" => call_in_a_row(),
        "recurse" => _ = black_box(recurse(0)),
        "panic" => panic!("on purpose{aim}"),
        "error" => bail!("on purpose{aim}"),
        "grow" => for_ever(|_| {
            forget(black_box(vec![1u8; MIB]));
            Ok(())
        })?,
        "hoard-requests" => for_ever(|_| request().map(forget))?,
        "hoard-responses" => for_ever(|_| Response::new(200, "text/html", vec![b'x'; MIB]).map(forget))?,
        "hoard-documents" => {
            let markup = "<p>".repeat(20_000);
            for_ever(|_| Document::parse(&markup, Shape::Browser).map(forget))?
        }
        "huge-item" => raw::crawl::emit(&["{\"a\":\"", &"x".repeat(5 * MIB), "\"}"].concat())?,
        "item-of-many-values" => raw::crawl::emit(&format!("{{\"a\":[{}0]}}", "0,".repeat(MIB)))?,
        "endless-items" => for_ever(|_| Ok(raw::crawl::emit(&format!("{{\"a\":\"{:1000}\"}}", ""))?))?,
        "endless-requests" => for_ever(|_| request().map(Request::schedule))?,
        "huge-request" => request()?.set_body(&vec![0; 2 * MIB]),
        "growing-request" => {
            let request = request()?;
            for_ever(|n| request.set_header(&format!("x-{n}"), vec![b'x'; 4000]))?
        }
        "long-url" => Request::get(&format!("http://a.test/?{}", "a&".repeat(MIB + 1)))?.schedule(),
        "long-host" => Request::get(&format!("http://{}test/", "a.".repeat(200_000)))?.schedule(),
        "fill-store" => for_ever(|n| Ok(raw::store::set(&n.to_string(), &[0; 10_000])?))?,
        "rewrite-store" => for_ever(|_| Ok(raw::store::set("key", &[0; 10_000])?))?,
        "write-a-share" => raw::store::set("key", &vec![0; MIB])?,
        "schedule-a-share" => Request::post("http://a.test/", "text/plain", vec![0; MIB / 2])?.schedule(),
        "make-counters" => (0..11_000).for_each(|n| crawl::count(&format!("mine/{n}"), 1)),
        "make-stats" => {
            let json = format!("[{}0]", "0,".repeat(2000));
            (0..5000).try_for_each(|n| raw::crawl::set_stat(&format!("mine/{n}"), &json))?
        }
        "undo-counters" => ["item_scraped_count", "response_received_count", "loss_count"]
            .into_iter()
            .for_each(|name| crawl::count(name, -1000)),
        "pause-hosts" => (0..11_000).for_each(|n| crawl::pause_host(&format!("http://{n}.test/"), 1.0)),
        "make-selectors" => {
            let steps = "a ".repeat(4000);
            (0..400).try_for_each(|n| check_selector(&format!("{steps} #n{n}")))?
        }
        "many-classes" => Links::default().allow([r"\w".repeat(200_000)]).check()?,
        "many-parts" => Links::default().allow(["((a?){1000}){1000}"]).check()?,
        "activate" => drop(raw::setup::Activation::new()),
        "flood" => (0..50_000).for_each(|_| warning!("flood")),
        "long-error" => bail!("{}", "flood\n".repeat(2000)),
        "say" => {
            warning!("{aim}");
            crawl::count(aim, 1);
            emit(json!({"url": "http://a.test/said", "text": aim}))?;
            crawl::stop(aim);
        }
        _ => bail!("there is no act {act}"),
    }
    Ok(())
}

pub fn on_page(act: &str, aim: &str, page: &Response) -> Result {
    match act {
        "select" => drop(page.select(aim).all()?),
        "hoard-handles" => (0..150_000).for_each(|_| forget(page.request())),
        "many-items" => (0..40).try_for_each(|_| emit(json!({"url": page.url()})))?,
        "huge-body" => page.set_body(&vec![b'x'; 2 * MIB]),
        "search-links" => {
            // Each URL takes the automaton through states that it has not met.
            let noise = || (0..250).map(|_| format!("{:064b}", crawl::random())).collect::<String>();
            let links: String = (0..100).map(|_| format!("<a href=/{}>", noise())).collect();
            let filter = Links::default().allow(["1(?:[01]{5000}|[01]{4999}|[01]{4998})[ab]"]);
            for_ever(|_| Response::new(200, "text/html", &links)?.links(&filter).map(drop))?
        }
        _ => anywhere(act, aim)?,
    }
    Ok(())
}
