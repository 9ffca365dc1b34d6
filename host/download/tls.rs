//! Certificates. The system's roots are read at the first handshake, so that plain HTTP never pays for them.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::config::Settings;
use crate::config::table::network;
use crate::error::Explain;
use crate::{Error, Result};

pub(super) fn client_config(settings: &Settings) -> Result<ClientConfig> {
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds with nothing but a C compiler"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = Verifier {
        extra: settings
            .get(&network::CA_FILE)
            .as_deref()
            .map(read_certificates)
            .transpose()?
            .unwrap_or_default(),
        roots: OnceLock::new(),
        is_on: settings.get(&network::VERIFY),
        algorithms: provider.signature_verification_algorithms,
    };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.or_failed(|| "cannot set up TLS".into())?;
    let mut config =
        builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth();
    let protocols: &[&str] = if settings.get(&network::HTTP2) { &["h2", "http/1.1"] } else { &["http/1.1"] };
    config.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
    Ok(config)
}

fn read_certificates(path: &str) -> Result<Vec<CertificateDer<'static>>> {
    let doing = || format!("cannot read {} {path}", network::CA_FILE.0.name);
    let pem = std::fs::read(path).or_usage(doing)?;
    let pem = pem.trim_prefix("\u{feff}".as_bytes());
    let certificates: Vec<_> =
        CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().or_usage(doing)?;
    match RootCertStore::empty().add_parsable_certificates(certificates.iter().cloned()) {
        (0, _) => Err(Error::Usage(format!("{}: it holds no certificate in PEM form", doing()))),
        _ => Ok(certificates),
    }
}

#[derive(Debug)]
struct Verifier {
    extra: Vec<CertificateDer<'static>>,
    roots: OnceLock<RootCertStore>,
    is_on: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    fn roots(&self) -> &RootCertStore {
        self.roots.get_or_init(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            roots.add_parsable_certificates(self.extra.iter().cloned());
            if roots.is_empty() {
                tracing::warn!(
                    "this system has no CA certificates; install them, or set {}",
                    network::CA_FILE.0.name
                );
            }
            roots
        })
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if self.is_on {
            let parsed = ParsedCertificate::try_from(own)?;
            match verify_server_cert_signed_by_trust_anchor(
                &parsed,
                self.roots(),
                chain,
                now,
                self.algorithms.all,
            ) {
                // `openssl req -x509` marks a server's own certificate as a CA. Its dates were checked before that.
                Err(error)
                    if self.extra.contains(own) && format!("{error:?}").contains("CaUsedAsEndEntity") => {}
                verified => verified?,
            }
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
