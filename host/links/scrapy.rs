//! Where Scrapy's links differ from a browser's.

use percent_encoding::{AsciiSet, utf8_percent_encode};
use url::Url;

/// What w3lib escapes beyond the URL standard.
const UNSAFE: &AsciiSet = &AsciiSet::EMPTY
    .add(b'[')
    .add(b']')
    .add(b'|')
    .add(b'^')
    .add(b'{')
    .add(b'}')
    .add(b'`')
    .add(b'\\')
    .add(b'#');

/// The URL as Scrapy spells it, which is what a spider's patterns expect and what ends up in its items.
pub(super) fn respelled(mut url: Url) -> Url {
    let escaped = |part: &str| (!part.is_empty()).then(|| utf8_percent_encode(part, UNSAFE).to_string());
    let [path, query, fragment] =
        [Some(url.path()), url.query(), url.fragment()].map(|part| part.and_then(escaped));
    if let Some(path) = path.filter(|path| path != url.path()) {
        url.set_path(&path);
    }
    url.set_query(query.as_deref());
    url.set_fragment(fragment.as_deref());
    url
}
