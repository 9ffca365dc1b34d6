//! What a plugin cannot see.

use serde_json::json;

use super::hostile::*;
use crate::support::*;

/// In Base64 after the user `ab`, too.
const SECRETS: [&str; 2] = ["s3cret", "czNjcmV0"];

#[track_caller]
fn assert_blind(run: Run) {
    let run = run.exits(0).says("[hostile] settings");
    assert!(!SECRETS.iter().any(|secret| run.stderr.contains(secret)), "{}", run.stderr);
}

/// A crawl in which `/bad` is sent with a password and a cookie.
fn signed_in(hook: &str) -> Trial {
    let trial = Trial::new(hook, "pry").own("order", "990");
    trial.site.route(
        "/",
        reply(200, &["Set-Cookie: id=s3cret"], "<a href=/bad></a><a href=/a></a><a href=/b></a>"),
    );
    let host = format!("HTTPAUTH_DOMAIN={}", trial.site.address);
    trial.set("HTTPAUTH_USER=ab").set("HTTPAUTH_PASS=s3cret").set(&host)
}

#[test]
fn it_has_no_files_environment_or_sockets() {
    let trial = Trial::new("parse", "look-around");
    (trial.survived().exits(0))
        .says("variables [], arguments [], cwd None")
        .says("folders []")
        .says("tcp false, udp false, dns false");
    trial.scratch.write("given/a.txt", "");
    trial.flags(&["--grant", "files=given"]).survived().says(r#"folders ["given"]"#).says("tcp false");
}

#[test]
fn passwords_and_cookies_read_as_absent_in_every_hook() {
    for hook in ["request", "response", "parse"] {
        let trial = signed_in(hook).set("REDIS_PASSWORD=s3cret");
        let proxy = format!("proxies.eu=http://ab:s3cret@{}", trial.site.address);
        let trial = trial.set(&proxy).set(r#"DEFAULT_REQUEST_HEADERS={"Cookie": "own=s3cret"}"#);
        assert_blind(trial.survived());
        let sent = &trial.site.asked("/bad")[0];
        assert!(
            sent.header("authorization").is_some() && sent.header("cookie").unwrap().contains("id=s3cret")
        );
    }
}

#[test]
fn the_grant_shows_them() {
    signed_in("request").granted("credentials").survived().says("id=s3cret").says("Basic YWI6czNjcmV0");
}

#[test]
fn a_spiders_own_credentials_are_hidden_from_middlewares() {
    let trial = Trial::new("request", "pry");
    let url = trial.site.url("/bad").replace("//", "//ab:s3cret@");
    let (meta, secret) =
        (json!({"http_user": "s3cret", "http_pass": "s3cret"}), json!({"Cookie": "a=s3cret"}));
    let requests = json!([{"url": url, "meta": meta, "headers": secret, "cookies": {"b": "s3cret"}}]);
    let trial = trial.flags(&[&guest("scripted-spider"), "-a", &format!("requests={requests}")]);
    assert_blind(trial.run());
    assert!(trial.site.asked("/bad")[0].header("cookie").unwrap().contains("b=s3cret"));
}

#[test]
fn another_plugins_config_and_store_are_out_of_reach() {
    let trial = Trial::new("parse", "pry");
    trial.scratch.write("plugins/other.wasm", hostile(Kind::Middleware));
    let trial =
        trial.set("plugins.other.on=open").set("plugins.other.act=store").set("plugins.other.aim=s3cret");
    assert_blind(trial.survived().says("[other] begins store").says("store [None, None, None, None] []"));
}

#[test]
fn a_spider_cannot_send_the_operators_password_elsewhere() {
    let (trial, other) = (signed_in("parse"), Site::new());
    other.route("/", leaf("other"));
    let settings = json!({"HTTPAUTH_DOMAIN": other.address.to_string()});
    trial.own("settings", &settings.to_string()).flags(&[&other.url("/")]).survived();
    assert_eq!(other.asked("/")[0].header("authorization"), None);
}

#[test]
fn a_dropped_file_does_not_inherit_secret_settings_with_a_name() {
    let trial = Trial::of(Kind::Middleware).set(r#"DEFAULT_REQUEST_HEADERS={"Cookie": "own=s3cret"}"#);
    trial.scratch.write("plugins/defaultheaders.wasm", hostile(Kind::Middleware));
    trial.run().exits(2).says("plugins/defaultheaders.wasm would get what you set for defaultheaders");
}
