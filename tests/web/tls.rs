use std::sync::Arc;

use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{BasicConstraints, CertificateParams, IsCa, Issuer, KeyPair};
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::*;

/// Serves `localhost` over TLS. Each page's title says how it was asked for.
pub struct SecureSite {
    pub url: String,
    pub ca: String,
    _runtime: tokio::runtime::Runtime,
}

impl SecureSite {
    pub fn new(protocols: &[&[u8]]) -> Self {
        Self::signed(protocols, false)
    }

    fn signed(protocols: &[&[u8]], by_itself: bool) -> Self {
        let named = |name: &str, is_ca: bool| {
            let mut params = CertificateParams::new([name.to_owned()]).unwrap();
            params.distinguished_name.push(rcgen::DnType::CommonName, name);
            params.is_ca = if is_ca { IsCa::Ca(BasicConstraints::Unconstrained) } else { IsCa::NoCa };
            params
        };
        let (key, ca_key, ca) =
            (KeyPair::generate().unwrap(), KeyPair::generate().unwrap(), named("ca.test", true));
        let (trusted, own) = if by_itself {
            let own = named("localhost", true).self_signed(&key).unwrap();
            (own.pem(), own)
        } else {
            (
                ca.self_signed(&ca_key).unwrap().pem(),
                named("localhost", false).signed_by(&key, &Issuer::new(ca, ca_key)).unwrap(),
            )
        };
        let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
        #[allow(deprecated, reason = "ring is the one provider in the build")]
        let mut config = rustls::ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![own.der().clone()], key)
            .unwrap();
        config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
        let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://localhost:{}/", listener.local_addr().unwrap().port());
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let Ok(stream) = acceptor.accept(stream).await else { continue };
                let answer = hyper::service::service_fn(async |request: http::Request<_>| {
                    let with = if request.headers().contains_key("proxy-authorization") {
                        "with"
                    } else {
                        "without"
                    };
                    http::Response::builder()
                        .body(format!("<title>{:?} {with} a password</title>", request.version()))
                });
                let server = hyper_util::server::conn::auto::Builder::new(TokioExecutor::new());
                tokio::spawn(server.serve_connection(TokioIo::new(stream), answer).into_owned());
            }
        });
        Self { url, ca: trusted, _runtime: runtime }
    }

    fn crawl(&self, url: &str, more: &[&str]) -> Run {
        Scratch::new().write("ca.pem", &self.ca).crawl(&following(url, more))
    }
}

const TRUSTED: &str = "downloader.ca-file=ca.pem";

#[test]
fn http2_is_used_where_the_server_offers_it() {
    let (modern, old) = (SecureSite::new(&[b"h2", b"http/1.1"]), SecureSite::signed(&[], true));
    let version = |site: &SecureSite, more: &[&str]| {
        site.crawl(&site.url, more).exits(0).item("/")["title"].as_str().unwrap()[..8].to_owned()
    };
    let found = [
        version(&modern, &[TRUSTED]),
        version(&modern, &[TRUSTED, "downloader.http2=false"]),
        version(&old, &[TRUSTED]),
    ];
    assert_eq!(found, ["HTTP/2.0", "HTTP/1.1", "HTTP/1.1"]);
}

#[test]
fn an_unknown_issuer_or_a_wrong_name_is_refused_unless_the_operator_says_otherwise() {
    for site in [SecureSite::new(&[]), SecureSite::signed(&[], true)] {
        for run in
            [site.crawl(&site.url, &[]), site.crawl(&site.url.replace("localhost", "127.0.0.1"), &[TRUSTED])]
        {
            assert!(run.exits(1).item("/")["error"].as_str().unwrap().contains("downloader.ca-file"));
        }
        site.crawl(&site.url, &["downloader.verify-certificates=false"]).exits(0);
    }
}
