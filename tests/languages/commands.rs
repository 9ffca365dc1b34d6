//! `new`, `build`, `select` and `parse`, apart from what a language's tools do.

use super::projects::with_compilers;
use crate::support::*;

const LISTING: &str = "<title>Caf\u{e9}</title><table><tr><td>a  b<td>\u{1b}[2Jc</table>\
    <div class=card><a href=/p/1>one</a></div><nav><a href=page2>2</a></nav>";

#[test]
fn new_refuses_to_overwrite_and_names_that_would_not_build() {
    let scratch = Scratch::new();
    scratch.write("taken/notes.txt", "mine");
    scratch.run(&["new", "taken", "--lang", "c"]).exits(2).says("already exists");
    assert_eq!(scratch.path("taken").read_dir().unwrap().count(), 1);
    for name in ["2fast", "a b", "a\"b"] {
        scratch.run(&["new", name, "--lang", "go"]).exits(2).says("cannot be a plugin's name");
        assert!(!scratch.path(name).exists());
    }
    scratch.run(&["new", "deep/down", "--lang", "go", "--kind", "pipeline"]).exits(0);
    assert!(scratch.read("deep/down/main.go").contains("\"down\""));
}

#[test]
fn build_says_how_to_install_a_missing_compiler() {
    let scratch = Scratch::new();
    for (language, command) in
        [("rust", "rustup"), ("js", "install node"), ("go", "install go"), ("c", "wasi-sdk")]
    {
        scratch.run(&["new", language, "--lang", language]).exits(0);
        let mut build = scratch.command(&["build", language]);
        build.env("PATH", scratch.path("empty")).env_remove("RUSTC").env_remove("WASI_SDK_PATH");
        scratch.spawn(build).wait().exits(1).says("To install it").says(command);
    }
    scratch.write("empty/README", "").run(&["build", "empty"]).exits(2).says("crawlbox new");
    scratch.run(&["build", "nowhere"]).exits(2).says("nowhere");
}

#[test]
fn a_failed_build_keeps_the_old_plugin() {
    let scratch = Scratch::new();
    scratch.run(&["new", "broken", "--lang", "c"]).exits(0);
    scratch.write("plugins/broken.wasm", "old");
    let source = scratch.read("broken/main.c");
    let foreign = "__attribute__((import_module(\"other\"), import_name(\"f\"))) void f(void);\n\
        __attribute__((constructor)) static void g(void) { f(); }";
    for (addition, code, cause) in
        [("nonsense", 1, "main.c:"), (foreign, 2, "does not fit the plugin contract")]
    {
        scratch.write("broken/main.c", format!("{source}{addition}"));
        let mut build = scratch.command(&["build", "broken", "-o", "plugins"]);
        with_compilers(&mut build);
        scratch.spawn(build).wait().exits(code).says(cause);
        assert_eq!(scratch.read("plugins/broken.wasm"), "old");
    }
}

#[test]
fn select_tries_selectors_on_a_file_or_a_url() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/", html(LISTING));
    scratch.write("page.html", LISTING).write("feed.xml", "<r><Item>1</Item><item>2</item></r>");
    let select = |arguments: &[&str]| scratch.run(&[&["select"], arguments].concat());
    for page in ["page.html", &site.url("/")] {
        assert_eq!(select(&[page, "a::attr(href)"]).exits(0).stdout, "/p/1\npage2\n");
    }
    assert_eq!(
        select(&["page.html", "//title", "count(//a)"]).stdout,
        "# //title\nCaf\u{e9}\n# count(//a)\n2\n"
    );
    assert_eq!(select(&["page.html", "nav a", "--markup"]).stdout, "<a href=\"page2\">2</a>\n");
    assert_eq!(
        select(&["page.html", "--json", "--lxml", "tbody", "nav"]).stdout,
        "{\"tbody\":[],\"nav\":[\"2\"]}\n"
    );
    assert_eq!(select(&["feed.xml", "//Item"]).stdout, "1\n");
    let cells = select(&["page.html", "td"]).stdout;
    assert!(cells.starts_with("a b\n") && !cells.contains('\u{1b}'), "{cells:?}");
    select(&["page.html", "h6"]).exits(0).says("nothing matches h6");
    select(&["page.html", "p["]).exits(2).says("p[");
    select(&["missing.html", "p"]).exits(2).says("missing.html");
    select(&[&site.url("/gone"), "p"]).says("404");
}

#[test]
fn parse_runs_one_callback_and_compares_its_output() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/p/1", html("<h1>Tea</h1>"));
    scratch.write("page.html", LISTING);
    let parse = |arguments: &[&str]| scratch.run(&[&["parse", "shop"], arguments].concat());

    let product = parse(&[&site.url("/p/1"), "--callback", "product"]).exits(0);
    assert_eq!(product.items()[0]["item"]["title"], "Tea");
    let saved = ["page.html", "--url", &site.url("/list/")];
    let listing = parse(&saved).exits(0);
    let request =
        |path, callback| serde_json::json!({"request": {"url": site.url(path), "callback": callback}});
    assert_eq!(listing.items(), [request("/list/page2", "listing"), request("/p/1", "product")]);
    assert_eq!(site.paths(), ["/p/1"]);

    let expecting = |text: &str| {
        scratch.write("expected.jsonl", text);
        parse(&[&saved[..], &["--expect", "expected.jsonl"]].concat())
    };
    let lines: Vec<_> = listing.stdout.lines().collect();
    expecting(&listing.stdout).exits(0);
    expecting(&format!("\u{feff}{}\r\n\r\n{}", lines[1], lines[0])).exits(0);
    expecting(lines[0]).exits(1).says("+ {\"request\":{\"callback\":\"product\"");
    expecting(&format!("{}{}", listing.stdout, lines[0]))
        .exits(1)
        .says("- {\"request\":{\"callback\":\"listing\"");
    expecting("{nonsense").exits(2).says("expected.jsonl");
}
