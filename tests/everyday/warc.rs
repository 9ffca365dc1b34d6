//! Archives, checked and read by warcio.

use super::*;

/// Type, path, status and content of each record that has a URL, sorted, once warcio has checked the digests.
fn records(scratch: &Scratch) -> Vec<String> {
    let warcio = |command| format!("from warcio.cli import main; main(['{command}', 'site.warc.gz'])");
    read_with_python(scratch, &warcio("check"));
    assert!(json_lines(&read_with_python(scratch, &warcio("index")))[0]["warc-type"] == "warcinfo");
    let script = "from warcio.archiveiterator import ArchiveIterator
for record in ArchiveIterator(open('site.warc.gz', 'rb'), check_digests='raise'):
    assert record.rec_headers.protocol == 'WARC/1.1' and record.rec_headers['WARC-Block-Digest']
    if url := record.rec_headers['WARC-Target-URI']:
        status = record.http_headers.get_statuscode() if record.rec_type == 'response' else ''
        print(record.rec_type, url.split('/', 3)[3], status, record.content_stream().read().decode())";
    let mut lines =
        Vec::from_iter(read_with_python(scratch, script).lines().map(|line| line.trim().to_owned()));
    lines.sort();
    lines
}

fn unpacked(scratch: &Scratch) -> String {
    read_with_python(scratch, "import gzip; print(gzip.open('site.warc.gz').read().decode('latin-1'))")
}

#[test]
fn every_exchange_is_archived_and_credentials_are_not() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/a", reply(200, &["Set-Cookie: session=c00kie"], "<a href=b></a><a href=d></a>"));
    site.route("/b", redirect(302, "/c"))
        .route("/c", reply(200, &["Content-Encoding: gzip"], gzipped("packed")));
    site.route(
        "/d",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nin\r\n6\r\n parts\r\n0\r\n\r\n",
    );
    scratch.crawl(&[&site.url("/a").replace("//", "//ann:s3cret@"), "--warc", "site.warc.gz"]).exits(0);
    let responses = [
        "a 200 <a href=b></a><a href=d></a>",
        "b 302",
        "c 200 packed",
        "d 200 in parts",
        "robots.txt 404 missing",
    ];
    let requests = ["a", "b", "c", "d", "robots.txt"].map(|path| format!("request {path}"));
    assert_eq!(
        records(&scratch),
        [requests, responses.map(|response| format!("response {response}"))].concat()
    );
    let login = site.asked("/c")[0].header("authorization").unwrap().replace("Basic ", "");
    assert!([&login, "s3cret", "c00kie"].iter().all(|secret| !unpacked(&scratch).contains(secret)));
}

#[test]
fn half_a_record_is_cut_off_and_another_file_is_left_alone() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.route("/a", html("page"));
    let command = [&site.url("/a"), "--warc", "site.warc.gz", "-s", "ROBOTSTXT_OBEY=0"];
    scratch.crawl(&command).exits(0);
    let whole = std::fs::read(scratch.path("site.warc.gz")).unwrap();
    scratch.write("site.warc.gz", [&whole[..], &whole[..60]].concat()).crawl(&command).exits(0);
    assert_eq!(records(&scratch), ["request a", "request a", "response a 200 page", "response a 200 page"]);
    scratch.write("site.warc.gz", "my notes").crawl(&command).says("site.warc.gz");
    assert_eq!(scratch.read("site.warc.gz"), "my notes");
}

#[test]
fn a_secret_is_masked_in_the_archive_the_log_and_job_listings() {
    let (site, scratch) = (Site::new(), Scratch::new());
    site.handle("*", |hit| reply(500, &[], format!("no such key: {}", hit.path)));
    let requests = json!([{"url": site.url("/?key=t0ps3cret")}]).to_string();
    let (spider, host) = (guest("scripted-spider"), site.address.to_string());
    let own =
        "--secret marker --job job --warc site.warc.gz -s LOG_LEVEL=debug -s RETRY_ENABLED=0".split(' ');
    let arguments =
        ["crawl", &spider, "--allow-host", &host, "-a", &format!("requests={requests}")].map(String::from);
    let arguments = Vec::from_iter(arguments.into_iter().chain(own.map(String::from)));
    scratch.run(&arguments).exits(2).says("MARKER is not set");
    let mut command = scratch.command(&arguments);
    command.env("MARKER", "t0ps3cret");
    let run = scratch.spawn(command).wait().exits(3).says("/?key=*");
    assert_eq!(site.paths(), ["/?key=t0ps3cret"]);
    let listed = scratch.run(&["job", "failed", "job"]).exits(0).stdout;
    assert!(listed.contains("/?key=*"), "{listed}");
    let status = scratch.run(&["job", "status", "job", "--json"]).stdout;
    let stats = &serde_json::from_str::<serde_json::Value>(&status).unwrap()["stats"];
    assert_eq!((&stats["marked/***"], &stats["marker"]), (&json!(7), &json!(["***", 7])));
    for text in [run.stderr, unpacked(&scratch), listed, status, scratch.read("job/job.json")] {
        assert!(!text.contains("t0ps3cret"), "{text}");
    }
    assert_eq!(records(&scratch).len(), 4);
}
