use std::net::{TcpListener, TcpStream};
use std::process::Command;

use serde_json::json;

use super::tls::SecureSite;
use super::*;

/// Starts a proxy on a free port of loopback, and gives that address.
fn start(scratch: &Scratch, program: &str, arguments: impl FnOnce(u16) -> String) -> (Running, String) {
    assert!(Command::new(program).arg("-h").output().is_ok(), "{program} is not installed; run scripts/test");
    let address = TcpListener::bind("127.0.0.78:0").unwrap().local_addr().unwrap();
    let mut command = Command::new(program);
    command.args(arguments(address.port()).split(' ')).current_dir(scratch.path(""));
    let running = scratch.spawn(command);
    eventually("the proxy listens", || TcpStream::connect(address).is_ok());
    (running, address.to_string())
}

fn crawl_with(scratch: &Scratch, variables: &[(&str, &str)], arguments: Vec<String>) -> Run {
    let mut command = scratch.command(&[vec!["crawl".into()], arguments].concat());
    command.envs(variables.iter().copied());
    scratch.spawn(command).wait()
}

#[test]
fn http_and_socks_proxies_carry_http_and_https_and_keep_their_password() {
    let (scratch, site, secure) = (Scratch::new(), Site::new(), SecureSite::new(&[b"h2"]));
    site.route("/", redirect(302, &secure.url));
    scratch.write("ca.pem", &secure.ca);
    let (_http, http) = start(&scratch, "tinyproxy", |port| {
        scratch.write(
            "proxy.conf",
            format!("Listen 127.0.0.78\nPort {port}\nBasicAuth ann s3cret\nTimeout 60\nMaxClients 20\n"),
        );
        "-d -c proxy.conf".into()
    });
    let (_socks, socks) =
        start(&scratch, "microsocks", |port| format!("-i 127.0.0.78 -p {port} -u ann -P s3cret"));
    let arguments = || following(&site.url("/"), &["--allow-host", "localhost", "downloader.ca-file=ca.pem"]);
    for (scheme, address) in [("http", &http), ("socks5", &socks), ("socks5h", &socks)] {
        let run =
            crawl_with(&scratch, &[("ALL_PROXY", &format!("{scheme}://ann:s3cret@{address}"))], arguments());
        assert_eq!(run.exits(0).item("/")["title"], "HTTP/2.0 without a password", "{scheme}");
        let run =
            crawl_with(&scratch, &[("https_proxy", &format!("{scheme}://ann:wr0ng@{address}"))], arguments())
                .exits(1);
        assert!(
            run.stdout.contains("proxy") && !run.stdout.contains("wr0ng") && !run.stderr.contains("wr0ng"),
            "{run:?}"
        );
    }
    assert!(site.hits().iter().all(|hit| hit.header("proxy-authorization").is_none()));
}

#[test]
fn the_proxy_is_chosen_again_on_each_hop_and_no_plugin_steps_around_it() {
    let (proxy, far, near) = (Site::new(), Site::new(), Site::new());
    proxy.route(&far.url("/"), redirect(302, &near.url("/")));
    near.route("/", redirect(302, &far.url("/end")));
    let variables =
        [("http_proxy", &*proxy.url("").replace("//", "//ann:pw@")), ("no_proxy", &near.address.to_string())];
    crawl_with(
        &Scratch::new(),
        &variables,
        scripting(json!([{"url": far.url("/"), "meta": {"proxy": null}}]), &[]),
    );
    assert_eq!(proxy.paths(), ["/robots.txt", "/", "/end"].map(|path| far.url(path)));
    assert_eq!(
        [sent(&proxy, &far.url("/end"), "proxy-authorization"), sent(&near, "/", "proxy-authorization")]
            .concat(),
        ["Basic YW5uOnB3", "-"]
    );
    assert!(far.hits().is_empty());
}

#[test]
fn the_example_rotates_proxies_benches_bad_ones_and_robots_txt_goes_through_them_too() {
    let (scratch, origin, [dead, banned, one, two]) =
        (Scratch::new(), Site::new(), [(); 4].map(|()| Site::new()));
    dead.route("*", "");
    banned.route("*", reply(403, &[], ""));
    for good in [&one, &two] {
        good.route("*", page("ok", (0..6).map(|number| format!("/{number}"))));
    }
    let named = [("a", &dead), ("b", &banned), ("c", &one), ("d", &two)]
        .map(|(name, site)| format!("proxies.{name}={}", site.url("")));
    let more: Vec<_> = named.iter().map(String::as_str).chain(["CONCURRENT_REQUESTS=1"]).collect();
    let run = scratch
        .plugin("rotate-proxies", "rotate-proxies")
        .crawl(&following(&origin.url("/"), &more))
        .exits(0);
    assert_eq!(run.items().iter().filter(|item| item["title"] == "ok").count(), 7);
    assert_eq!(
        [banned.asked(&origin.url("/")).len(), one.hits().len(), two.hits().len(), origin.hits().len()],
        [1, 4, 3, 0]
    );
    assert_eq!(stat(&scratch, "proxies/benched"), 2);
}
