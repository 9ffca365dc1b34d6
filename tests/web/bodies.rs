use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};

use super::*;

const PAGE: &[u8] = b"<title>ok</title>";

fn encoded(coding: &str, body: &[u8]) -> Vec<u8> {
    let (mut out, level) = (Vec::new(), Compression::fast());
    let mut encoder: Box<dyn Write> = match coding {
        "gzip" => Box::new(GzEncoder::new(&mut out, level)),
        "deflate" => Box::new(ZlibEncoder::new(&mut out, level)),
        "raw" => Box::new(DeflateEncoder::new(&mut out, level)),
        "br" => Box::new(brotli::CompressorWriter::new(&mut out, 4096, 1, 20)),
        _ => Box::new(zstd::Encoder::new(&mut out, 1).unwrap().auto_finish()),
    };
    encoder.write_all(body).unwrap();
    drop(encoder);
    out
}

fn coded(label: &str, body: Vec<u8>) -> Vec<u8> {
    reply(200, &[&format!("Content-Encoding: {label}")], body)
}

/// The title or the error of each answer's item.
fn outcomes(answers: Vec<Vec<u8>>, more: &[&str]) -> Vec<String> {
    let (site, paths) = (Site::new(), Vec::from_iter((0..answers.len()).map(|number| format!("/{number}"))));
    site.route("/", page("home", &paths));
    paths.iter().zip(answers).for_each(|(path, answer)| _ = site.route(path, answer));
    let run = follow(&site, more);
    paths
        .iter()
        .map(|path| run.item(path))
        .map(|item| item["title"].as_str().or(item["error"].as_str()).unwrap_or("-").into())
        .collect()
}

#[test]
fn every_coding_is_decoded_as_forgivingly_as_by_a_browser() {
    let gzip = encoded("gzip", PAGE);
    let mut answers =
        Vec::from(["gzip", "deflate", "br", "zstd"].map(|coding| coded(coding, encoded(coding, PAGE))));
    answers.extend([
        coded("deflate", encoded("raw", PAGE)),
        coded("X-Gzip, identity, br", encoded("br", &gzip)),
        coded("gzip", [&gzip[..], b"\n<!-- 3 ms -->"].concat()),
        coded("gzip", gzip[..gzip.len() - 8].into()),
        coded("gzip", [encoded("gzip", &PAGE[..9]), encoded("gzip", &PAGE[9..])].concat()),
        coded("UTF-8", PAGE.into()),
    ]);
    assert_eq!(outcomes(answers, &[]), ["ok"; 10]);
}

#[test]
fn no_coding_or_stack_of_them_inflates_past_the_limit() {
    let zeros = vec![0; 3 << 20];
    let mut answers =
        Vec::from(["gzip", "deflate", "br", "zstd"].map(|coding| coded(coding, encoded(coding, &zeros))));
    answers.extend([coded("gzip, zstd", encoded("zstd", &encoded("gzip", &zeros))), html(&zeros)]);
    answers.push(
        [&b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n"[..], &zeros].concat(),
    );
    for outcome in outcomes(answers, &["DOWNLOAD_MAXSIZE=1MiB"]) {
        assert!(outcome.contains("raise downloader.max-size"), "{outcome}");
    }
}

#[test]
fn large_bodies_take_turns_under_the_cap() {
    let large = [PAGE, &vec![b' '; 1 << 20]].concat();
    let answers =
        [html(&large), coded("gzip", encoded("gzip", &large))].into_iter().cycle().take(8).collect();
    assert_eq!(outcomes(answers, &["downloader.max-held=1"]), ["ok"; 8]);
}

#[test]
fn a_large_body_that_is_no_page_is_left_out_without_an_error() {
    let typed = |kind: &str, body: &[u8]| reply(200, &[&format!("Content-Type: {kind}")], body);
    let (video, page) = (vec![0; 3 << 20], [PAGE, &vec![b' '; 3 << 19]].concat());
    let answers =
        vec![typed("video/mp4", &video), typed("application/octet-stream", &video), typed("unknown", &page)];
    assert_eq!(outcomes(answers, &["DOWNLOAD_MAXSIZE=2MiB"]), ["-", "-", "ok"]);
}

#[test]
fn sloppy_heads_are_read() {
    let many = "X-Filler: 1\r\n".repeat(500);
    let heads = [
        "HTTP/1.1 200\r\n",
        "HTTP/1.0 200 OK\nServer: bare line feeds\n",
        "HTTP/1.1 200 OK\r\nno colon here\r\nName : spaced\r\nFolded: a\r\n b\r\nSet-Cookie: a=\x7f\r\n",
        "HTTP/1.1 200 OK\r\nContent-Length: 17\r\nContent-Length: 17\r\n",
        "HTTP/1.1 103 Early Hints\r\nLink: </x>\r\nConnection: close\r\n\r\nHTTP/1.1 200 OK\r\n",
        &format!("HTTP/1.1 200 OK\r\n{many}"),
    ];
    let answers = heads.map(|head| [head.as_bytes(), b"Connection: close\r\n\r\n", PAGE].concat());
    assert_eq!(outcomes(answers.into(), &[]), ["ok"; 6]);
}

#[test]
fn a_body_that_stalls_or_cannot_be_decoded_costs_only_itself() {
    let answers = vec![reply(200, &["Content-Length: 99"], PAGE), coded("gzip", PAGE.into()), html(PAGE)];
    let found = outcomes(answers, &["DOWNLOAD_TIMEOUT=2", "RETRY_TIMES=0"]);
    assert!(
        found[0].contains("timed out") && found[1].contains("cannot be decoded") && found[2] == "ok",
        "{found:?}"
    );
}
