//! Where a plugin cannot send a request. The port that it must not reach is a site of the test's own.

use super::hostile::*;
use crate::support::*;

fn aimed(act: &str, aim: &str) -> Trial {
    Trial::new("request", act).own("aim", aim)
}

#[test]
fn a_header_or_a_method_cannot_hold_another_line() {
    for (act, aim, cause) in [
        ("header", "x-a=1\r\nx-forged: 1", "line break"),
        ("header", "x-a=1\nx-forged: 1", "line break"),
        ("header", "x-forged: 1\r\nx-a=1", "is not a header name"),
        ("method", "GET /forged HTTP/1.1\r\nx-a:", "is not an HTTP method"),
    ] {
        let trial = aimed(act, aim);
        trial.stopped_by(cause);
        assert_eq!(trial.site.paths().len(), GOOD_PAGES.len());
    }
}

#[test]
fn the_gate_stands_behind_every_order() {
    for (act, aim, cause) in [
        ("header", "host=admin.test", "the Host header names another site"),
        ("method", "trace", "TRACE is never sent"),
        ("method", "CONNECT", "CONNECT is never sent"),
    ] {
        let trial = aimed(act, aim).own("order", "1000000");
        trial.survived().says(cause);
        assert!(trial.site.asked("/bad").is_empty());
    }
}

#[test]
fn a_port_that_was_not_given_is_refused_in_every_spelling() {
    let closed = Site::new();
    let port = closed.address.port();
    for host in ["127.0.0.1", "localhost", "a.localhost", "127.1", "0x7f000001", "[::ffff:127.0.0.1]"] {
        let run = aimed("reschedule", &format!("http://{host}:{port}/")).survived();
        run.says("is not a public address; allow it with --allow-host").says(&format!(":{port}"));
    }
    assert!(closed.hits().is_empty());
}

#[test]
fn it_is_refused_after_a_redirect_whoever_made_that() {
    let closed = Site::new();
    let cure = format!("--allow-host {}", closed.address);
    aimed("made-redirect", &closed.url("/")).survived().says(&cure);
    let trial = aimed("reschedule", "/away");
    trial.site.route("/away", redirect(302, &closed.url("/")));
    trial.survived().says(&cure);
    assert!(closed.hits().is_empty());
}

#[test]
fn it_is_a_proxy_only_with_the_grant() {
    let proxy = Site::new();
    for written in [proxy.url(""), proxy.address.to_string()] {
        aimed("proxy", &written).stopped_by("needs the proxy grant");
    }
    assert!(proxy.hits().is_empty());
    let trial = aimed("proxy", &proxy.url("")).granted("proxy");
    trial.survived();
    assert_eq!(proxy.paths(), [trial.site.url("/bad")]);
}

#[test]
fn the_operators_proxy_can_be_neither_left_nor_crawled() {
    let proxy = Site::new();
    proxy.handle("*", |_| page("proxied", ["/bad"]));
    let behind_proxy = |trial: Trial| {
        let mut command = trial.command();
        command.env("http_proxy", proxy.url(""));
        let run = trial.run_as(command);
        assert!(trial.site.hits().is_empty());
        run
    };
    assert_eq!(behind_proxy(aimed("drop-proxy", "")).paths(), ["/", "/bad"]);
    behind_proxy(aimed("reschedule", &proxy.url("/admin"))).says("is not a public address");
    assert!(!proxy.paths().iter().any(|path| path.contains("admin")));
}

#[test]
fn a_proxy_that_took_a_grant_to_choose_takes_one_to_leave() {
    let (trial, proxy) = (aimed("drop-proxy", "").own("order", "600"), Site::new());
    proxy.handle("*", |_| leaf("proxied"));
    trial.scratch.write("chooser.wasm", hostile(Kind::Middleware));
    let keys = [
        "path=chooser.wasm",
        "grants=proxy",
        "on=request",
        "act=choose-proxy",
        &format!("aim={}", proxy.url("")),
    ];
    let trial = keys.iter().fold(trial, |trial, key| trial.set(&format!("plugins.chooser.{key}")));
    assert_eq!(trial.run().exits(0).paths(), ["/"]);
    assert!(trial.site.hits().is_empty());
}
