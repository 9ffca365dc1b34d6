//! A reader for each content coding (RFC 9110, section 8.4.1).

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

/// Each member costs time even when it is empty.
const MAX_GZIP_MEMBERS: usize = 20_000;
/// Four times the 8 MiB that RFC 9659 allows.
const MAX_ZSTD_WINDOW_LOG: u32 = 25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Coding {
    pub(super) fn named(name: &[u8]) -> Option<Self> {
        let names = [
            ("gzip", Self::Gzip),
            ("br", Self::Brotli),
            ("zstd", Self::Zstd),
            ("deflate", Self::Deflate),
            ("x-gzip", Self::Gzip),
        ];
        names
            .into_iter()
            .find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()))
            .map(|(_, coding)| coding)
    }

    pub(super) fn reader<'a>(self, body: &'a [u8]) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match (self, body) {
            (Self::Gzip, _) => {
                Box::new(GzipMembers { current: GzDecoder::new(body), left: MAX_GZIP_MEMBERS })
            }
            // Many servers leave out the zlib wrapper, whose first two bytes check themselves (RFC 1950).
            (Self::Deflate, [first, second, ..])
                if first & 0x8f == 8 && u16::from_be_bytes([*first, *second]) % 31 == 0 =>
            {
                Box::new(ZlibDecoder::new(body))
            }
            (Self::Deflate, _) => Box::new(DeflateDecoder::new(body)),
            // This marks an extension with a window of up to 1 GiB, which is no part of `br`.
            (Self::Brotli, [first, ..]) if first & 0x7f == 0x11 => {
                return Err(io::Error::other("its window is too large"));
            }
            (Self::Brotli, _) => Box::new(brotli_decompressor::Decompressor::new(body, 16 << 10)),
            (Self::Zstd, _) => {
                let mut decoder = zstd::Decoder::with_buffer(body)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }
}

/// Reads one member after another, and ignores whatever else trails them.
struct GzipMembers<'a> {
    current: GzDecoder<&'a [u8]>,
    left: usize,
}

impl Read for GzipMembers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (count, rest) = (self.current.read(buffer)?, *self.current.get_ref());
            if count > 0 || buffer.is_empty() || !rest.starts_with(&[0x1f, 0x8b]) {
                return Ok(count);
            }
            self.left =
                self.left.checked_sub(1).ok_or_else(|| io::Error::other("it has too many members"))?;
            self.current = GzDecoder::new(rest);
        }
    }
}
