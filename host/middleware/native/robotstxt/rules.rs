//! The rules of one robots.txt (RFC 9309).

use std::time::Duration;

use memchr::memmem;

/// RFC 9309, section 2.5, asks for at least 500 KiB.
pub(super) const MAX_SIZE: usize = 1 << 20;

/// A path pattern, with its escapes written in one way.
struct Rule {
    pattern: Box<[u8]>,
    allows: bool,
}

#[derive(Default)]
struct Group {
    /// Product tokens in lower case, or `*`.
    agents: Vec<Box<[u8]>>,
    rules: Vec<Rule>,
    delay: Option<Duration>,
}

/// With no group it allows everything.
#[derive(Default)]
pub(super) struct Rules(Vec<Group>);

/// What the rules say about one URL.
#[derive(Debug, PartialEq)]
pub(super) struct Ruling {
    pub(super) allows: bool,
    pub(super) delay: Duration,
}

impl Rules {
    pub(super) fn parse(mut text: &[u8]) -> Self {
        if text.len() > MAX_SIZE {
            text = &text[..memchr::memrchr2(b'\n', b'\r', &text[..MAX_SIZE]).unwrap_or(0)];
        }
        // Also a byte order mark that was cut short.
        let mark =
            text.iter().zip("\u{feff}".as_bytes()).take_while(|(byte, expected)| byte == expected).count();
        let (mut groups, mut takes_agents) = (Vec::<Group>::new(), false);
        for (key, value) in text[mark..].split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(field) {
            let is = |spellings: &[&str]| {
                spellings.iter().any(|spelling| key.eq_ignore_ascii_case(spelling.as_bytes()))
            };
            let is_agent = is(&["user-agent", "useragent", "user agent"]);
            if is_agent && !std::mem::replace(&mut takes_agents, true) {
                groups.push(Group::default());
            }
            let Some(group) = groups.last_mut() else { continue };
            if is_agent {
                let is_any = value.split(u8::is_ascii_whitespace).next() == Some(b"*");
                group
                    .agents
                    .push(if is_any { b"*" } else { product_token(value) }.to_ascii_lowercase().into());
            } else if is(&["allow", "disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw"]) {
                takes_agents = false;
                group.rules.extend(
                    (!value.is_empty())
                        .then(|| Rule { pattern: normalised(value, true).into(), allows: is(&["allow"]) }),
                );
            } else if is(&["crawl-delay"]) {
                // Whoever gives one crawler a delay and then names the next means two groups.
                takes_agents = false;
                let seconds = str::from_utf8(value).ok().and_then(|seconds| seconds.parse::<f64>().ok());
                group.delay = seconds
                    .filter(|seconds| seconds.is_finite())
                    .and_then(|seconds| Duration::try_from_secs_f64(seconds.min(1e9)).ok());
            }
        }
        Self(groups)
    }

    /// `agent` is a whole User-Agent, and `path` has the query.
    pub(super) fn judge(&self, agent: &[u8], path: &str) -> Ruling {
        let mut ruling = Ruling { allows: true, delay: Duration::ZERO };
        if self.0.is_empty() {
            return ruling;
        }
        let names = self.0.iter().flat_map(|group| &group.agents).filter(|name| ***name != *b"*");
        let name = names
            .filter(|name| is_named(agent, name))
            .max_by_key(|name| name.len())
            .map_or(&b"*"[..], |name| name);
        let (path, mut best) = (normalised(path.as_bytes(), false), (0, true));
        for group in self.0.iter().filter(|group| group.agents.iter().any(|listed| **listed == *name)) {
            ruling.delay = ruling.delay.max(group.delay.unwrap_or_default());
            for rule in &group.rules {
                // The longest pattern decides, and Allow wins a tie.
                if (rule.pattern.len(), rule.allows) > best && matches(&rule.pattern, &path) {
                    best = (rule.pattern.len(), rule.allows);
                }
            }
        }
        ruling.allows = best.1 || path == b"/robots.txt";
        ruling
    }
}

/// The key and the value of a line. Two words without a colon count too.
fn field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let line = line.split(|byte| *byte == b'#').next()?.trim_ascii();
    let two_words = || line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count() == 2;
    let end = memchr::memchr(b':', line)
        .or_else(|| line.iter().position(u8::is_ascii_whitespace).filter(|_| two_words()))?;
    Some((line[..end].trim_ascii(), line[end + 1..].trim_ascii()))
}

fn product_token(text: &[u8]) -> &[u8] {
    text.split(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b'_'))
        .next()
        .unwrap_or_default()
}

/// Whether a User-Agent has this product, as `Mozilla/5.0 (compatible; examplebot/1.0)` has `examplebot`.
fn is_named(agent: &[u8], name: &[u8]) -> bool {
    let mut words = agent
        .split(|byte| b" ;,()".contains(byte))
        .filter(|word| !word.contains(&b':') && !word.contains(&b'@'));
    !name.is_empty() && words.any(|word| product_token(word).eq_ignore_ascii_case(name))
}

/// Undoes the escapes of unreserved characters and escapes all that a URL cannot hold (section 2.2.2).
/// `*` and a final `$` stay only where they are a pattern's operators (section 2.2.3).
fn normalised(mut text: &[u8], is_pattern: bool) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    while let [first, rest @ ..] = text {
        let digits =
            rest.get(..2).filter(|digits| *first == b'%' && digits.iter().all(u8::is_ascii_hexdigit));
        let escaped = digits.and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        let byte = escaped.unwrap_or(*first);
        let stays = match byte {
            _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => true,
            _ if escaped.is_some() => false,
            b'*' => is_pattern,
            b'$' => is_pattern && rest.is_empty(),
            _ => b":/?[]@!&()+,;=".contains(&byte),
        };
        if stays {
            out.push(byte)
        } else {
            out.extend(percent_encoding::percent_encode_byte(byte).bytes())
        }
        text = if escaped.is_some() { &rest[2..] } else { rest };
    }
    out
}

/// Takes the first place for each piece between stars, which needs no backtracking.
fn matches(pattern: &[u8], path: &[u8]) -> bool {
    let (pattern, is_anchored) =
        pattern.strip_suffix(b"$").map_or((pattern, false), |pattern| (pattern, true));
    let mut pieces = pattern.split(|byte| *byte == b'*');
    let Some(mut rest) = pieces.next().and_then(|start| path.strip_prefix(start)) else { return false };
    let last = if is_anchored { pieces.next_back() } else { Some(&[][..]) };
    for piece in pieces {
        let Some(at) = memmem::find(rest, piece) else { return false };
        rest = &rest[at + piece.len()..];
    }
    last.map_or(rest.is_empty(), |last| rest.ends_with(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(text: &str, agent: &str, path: &str) -> bool {
        Rules::parse(text.as_bytes()).judge(agent.as_bytes(), path).allows
    }

    #[test]
    fn the_groups_that_name_the_agent_are_merged_and_beat_the_star() {
        let text = "\u{feff}Disallow: /c\rUSER-AGENT: *\r\nDisallow: /\n\nuser-agent: other\nUser-agent: MyBot/2 # us\n\
            Disallow: /a\nUser-agent: my\nDisallow:\nuser-agent mybot\nCrawl-delay: 1.5\nDisallow: /b";
        let agent = "Mozilla/5.0 (compatible; mybot/1.0; +http://other.test)";
        assert_eq!(["/a", "/b", "/c"].map(|path| allows(text, agent, path)), [false, false, true]);
        assert_eq!(["/c", "/robots.txt"].map(|path| allows(text, "mybot-news", path)), [false, true]);
        assert_eq!(Rules::parse(text.as_bytes()).judge(b"mybot", "/").delay, Duration::from_millis(1500));
    }

    #[test]
    fn the_longest_pattern_decides_however_it_is_escaped() {
        let text = "User-agent: *\nDisallow: /p\nAllow: /p/\nDisallow: /p/\nDisallow: /é\nDisallow: /%7ex\nDisallow: /a%2fb\nDisallow: /s%2A";
        for (path, expected) in [
            ("/px", false),
            ("/p/x", true),
            ("/%c3%a9", false),
            ("/~x", false),
            ("/a/b", true),
            ("/a%2Fb", false),
            ("/s*", false),
            ("/sx", true),
        ] {
            assert_eq!(allows(text, "bot", path), expected, "{path}");
        }
    }

    #[test]
    fn patterns_match_as_their_regular_expressions_do() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = |letters: &[u8]| {
            (0..random.usize(..7))
                .map(|_| char::from(letters[random.usize(..letters.len())]))
                .collect::<String>()
        };
        for round in 0..500 {
            let pattern = word(b"ab*") + if round % 2 == 0 { "$" } else { "" };
            let regex = regex::Regex::new(&format!("^{}", pattern.replace('*', ".*"))).unwrap();
            for path in std::iter::repeat_with(|| word(b"ab")).take(20) {
                assert_eq!(
                    matches(pattern.as_bytes(), path.as_bytes()),
                    regex.is_match(&path),
                    "{pattern} {path}"
                );
            }
        }
    }
}
