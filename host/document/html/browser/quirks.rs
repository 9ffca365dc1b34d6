//! Whether a doctype asks for quirks mode (HTML standard 13.2.6.4.1), where a table stays in its paragraph.

use super::super::super::kind::starts_with_ignoring_case;

/// The standard lists 55 public identifiers. These are their families.
const QUIRKY_FAMILIES: [&str; 19] = [
    "+//silmaril//",
    "-//advasoft ltd//",
    "-//as//",
    "-//ietf//dtd html",
    "-//metrius//",
    "-//microsoft//dtd internet explorer",
    "-//netscape comm. corp.//",
    "-//o'reilly and associates//",
    "-//softquad",
    "-//spyglass//",
    "-//sq//",
    "-//sun microsystems corp.//",
    "-//w3c//dtd html 3",
    "-//w3c//dtd html 4.0 frameset//",
    "-//w3c//dtd html 4.0 transitional//",
    "-//w3c//dtd html experimental",
    "-//w3c//dtd w3 html//",
    "-//w3o//dtd w3 html",
    "-//webtechs//",
];
const QUIRKY_PUBLIC: [&str; 2] = ["html", "-/w3c/dtd html 4.0 transitional/en"];
const QUIRKY_WITHOUT_SYSTEM: [&str; 2] =
    ["-//w3c//dtd html 4.01 frameset//", "-//w3c//dtd html 4.01 transitional//"];
const QUIRKY_SYSTEM: &str = "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd";

/// Judges what stands between `<!doctype` and `>`.
pub fn is_quirky(doctype: &str) -> bool {
    let Some((public, system)) = identifiers(doctype) else { return true };
    let is_among = |prefixes: &[&str]| {
        prefixes.iter().any(|prefix| starts_with_ignoring_case(public.as_bytes(), prefix))
    };
    is_among(&QUIRKY_FAMILIES)
        || QUIRKY_PUBLIC.iter().any(|quirky| public.eq_ignore_ascii_case(quirky))
        || system
            .map_or(is_among(&QUIRKY_WITHOUT_SYSTEM), |system| system.eq_ignore_ascii_case(QUIRKY_SYSTEM))
}

/// The public and system identifiers of a well-formed HTML doctype.
fn identifiers(doctype: &str) -> Option<(&str, Option<&str>)> {
    let rest = after_word(doctype, "html")?;
    if rest.trim_ascii().is_empty() {
        return Some(("", None));
    }
    let rest = rest.strip_prefix(|c: char| c.is_ascii_whitespace())?;
    if let Some(rest) = after_word(rest, "system") {
        return Some(("", Some(quoted(rest)?.0)));
    }
    let (public, rest) = quoted(after_word(rest, "public")?)?;
    Some((public, if rest.trim_ascii().is_empty() { None } else { Some(quoted(rest)?.0) }))
}

fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let text = text.trim_ascii_start();
    starts_with_ignoring_case(text.as_bytes(), word).then(|| &text[word.len()..])
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    ['"', '\''].into_iter().find_map(|quote| text.trim_ascii_start().strip_prefix(quote)?.split_once(quote))
}
