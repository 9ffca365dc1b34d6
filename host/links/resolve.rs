//! Turns what a page says into a URL, as a browser does.

use std::borrow::Cow;

use encoding_rs::{EncoderResult, Encoding, UTF_8};
use url::Url;

use crate::document::Document;
use crate::model::{parse_web_url, shortened};

/// The base URL and the character set of one page.
pub struct Resolver<'a> {
    pub(super) base: Cow<'a, Url>,
    pub(super) encoding: &'static Encoding,
}

impl<'a> Resolver<'a> {
    /// For the page at `url`.
    pub fn new(document: &Document, url: &'a Url) -> Self {
        let of_url = Self { base: Cow::Borrowed(url), encoding: document.encoding().output_encoding() };
        let base = document.scan().base().and_then(|base| of_url.join(base).ok());
        match base.filter(|base| !matches!(base.scheme(), "data" | "javascript")) {
            Some(base) => Self { base: Cow::Owned(base), ..of_url },
            None => of_url,
        }
    }

    /// What relative links start from.
    pub fn base(&self) -> &Url {
        &self.base
    }

    /// Resolves a link of any scheme.
    pub fn join(&self, href: &str) -> Result<Url, String> {
        let encode: &dyn Fn(&str) -> Cow<[u8]> = &|query| encode_query(self.encoding, query).into();
        let options = Url::options().base_url(Some(&self.base));
        let parsed = options.encoding_override((self.encoding != UTF_8).then_some(encode)).parse(href);
        parsed.or_else(|cause| match cause {
            url::ParseError::EmptyHost => parse_web_url(href, Some(&self.base)),
            _ => Err(format!("{:?} is not a URL: {cause}", shortened(href))),
        })
    }
}

/// A query is sent in its page's character set. The URL standard escapes what that cannot hold.
fn encode_query(encoding: &'static Encoding, mut query: &str) -> Vec<u8> {
    let (mut encoder, mut encoded) = (encoding.new_encoder(), Vec::new());
    loop {
        encoded.reserve(query.len() + 16);
        let (result, read) = encoder.encode_from_utf8_to_vec_without_replacement(query, &mut encoded, true);
        query = &query[read..];
        match result {
            EncoderResult::InputEmpty => return encoded,
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(c) => encoded.extend(format!("%26%23{}%3B", c as u32).bytes()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_is_utf8_and_the_query_is_in_the_pages_character_set() {
        let url = "http://a.test/dir/page".parse().unwrap();
        let page = Document::new("<base href=../other/>".into(), Some(b"text/html; charset=latin1"), &url);
        let link = Resolver::new(&page, &url).join(" é?q=é☃\n").unwrap();
        assert_eq!(link.as_str(), "http://a.test/other/%C3%A9?q=%E9%26%239731%3B");
    }
}
