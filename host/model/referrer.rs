//! The Referrer Policy standard, section 8.3.

use url::{Position, Url};

use super::same_origin;

/// Longer referrers are cut to their origin.
const MAX_LENGTH: usize = 4096;

/// How much of a page's URL a request from that page may reveal.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "named as in the standard")]
pub enum ReferrerPolicy {
    NoReferrer,
    NoReferrerWhenDowngrade,
    SameOrigin,
    Origin,
    StrictOrigin,
    OriginWhenCrossOrigin,
    #[default]
    StrictOriginWhenCrossOrigin,
    UnsafeUrl,
}

impl ReferrerPolicy {
    /// The last known policy in a comma-separated list.
    pub fn parse(list: &str) -> Option<Self> {
        const NAMES: [(&str, ReferrerPolicy); 8] = [
            ("strict-origin-when-cross-origin", ReferrerPolicy::StrictOriginWhenCrossOrigin),
            ("no-referrer", ReferrerPolicy::NoReferrer),
            ("no-referrer-when-downgrade", ReferrerPolicy::NoReferrerWhenDowngrade),
            ("same-origin", ReferrerPolicy::SameOrigin),
            ("origin", ReferrerPolicy::Origin),
            ("strict-origin", ReferrerPolicy::StrictOrigin),
            ("origin-when-cross-origin", ReferrerPolicy::OriginWhenCrossOrigin),
            ("unsafe-url", ReferrerPolicy::UnsafeUrl),
        ];
        let known = |token: &str| NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(token.trim()));
        list.rsplit(',').find_map(known).map(|(_, policy)| *policy)
    }

    /// The Referer for a request to `target` from the page at `source`.
    pub fn referrer(self, source: &Url, target: &Url) -> Option<String> {
        let upto = |end| format!("{}://{}", source.scheme(), &source[Position::BeforeHost..end]);
        let origin = || upto(Position::AfterPort) + "/";
        let whole =
            || Some(upto(Position::AfterQuery)).filter(|url| url.len() <= MAX_LENGTH).unwrap_or_else(origin);
        let same = same_origin(source, target);
        let downgrade = source.scheme() == "https" && target.scheme() != "https";
        match self {
            Self::NoReferrer => None,
            Self::NoReferrerWhenDowngrade | Self::StrictOrigin | Self::StrictOriginWhenCrossOrigin
                if downgrade =>
            {
                None
            }
            Self::NoReferrerWhenDowngrade | Self::UnsafeUrl => Some(whole()),
            Self::Origin | Self::StrictOrigin => Some(origin()),
            _ if same => Some(whole()),
            Self::SameOrigin => None,
            Self::OriginWhenCrossOrigin | Self::StrictOriginWhenCrossOrigin => Some(origin()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_policy_for_the_same_origin_another_one_and_a_downgrade() {
        let (whole, origin) = (Some("https://a.test/p?q"), Some("https://a.test/"));
        let source = Url::parse("https://ann:pw@a.test/p?q#f").unwrap();
        for (policy, expected) in [
            ("no-referrer", [None, None, None]),
            ("no-referrer-when-downgrade", [whole, whole, None]),
            ("same-origin", [whole, None, None]),
            ("origin", [origin, origin, origin]),
            ("strict-origin", [origin, origin, None]),
            ("origin-when-cross-origin", [whole, origin, origin]),
            ("strict-origin-when-cross-origin", [whole, origin, None]),
            ("no-referrer, Unsafe-URL , unknown", [whole, whole, whole]),
        ] {
            let found = ["https://a.test/x", "https://b.test/", "http://a.test/"].map(|target| {
                ReferrerPolicy::parse(policy).unwrap().referrer(&source, &target.parse().unwrap())
            });
            assert_eq!(found.each_ref().map(Option::as_deref), expected, "{policy}");
        }
    }
}
