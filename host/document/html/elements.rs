//! The groups that the HTML standard sorts elements into.

use super::super::names::*;

bitflags::bitflags! {
    /// The groups that an element belongs to.
    #[derive(Debug, Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// End tags of other elements do not reach past it.
        const SPECIAL = 1;
        /// Reopened when a block closes it early.
        const FORMATTING = 1 << 1;
        /// Bounds the default scope.
        const SCOPE = 1 << 2;
        /// With `SCOPE`, bounds list item scope.
        const LIST = 1 << 3;
        /// With `SCOPE`, bounds button scope.
        const BUTTON = 1 << 4;
        const TABLE_SCOPE = 1 << 5;
        /// Its end tag may be left out.
        const IMPLIED_END = 1 << 6;
        const HEADING = 1 << 7;
        /// Part of a table that holds no content of its own.
        const TABLE_FRAME = 1 << 8;
        /// Has no content and no end tag.
        const VOID = 1 << 9;
        /// The scan looks at its start tag.
        const SCANNED = 1 << 10;
    }
}

#[rustfmt::skip]
const GROUPS: &[(Traits, &[Name])] = &[
    (Traits::SPECIAL, &[
        ADDRESS, APPLET, AREA, ARTICLE, ASIDE, BASE, BASEFONT, BGSOUND, BLOCKQUOTE, BODY, BR, BUTTON, CAPTION,
        CENTER, COL, COLGROUP, DD, DETAILS, DIR, DIV, DL, DT, EMBED, FIELDSET, FIGCAPTION, FIGURE, FOOTER, FORM,
        FRAME, FRAMESET, H1, H2, H3, H4, H5, H6, HEAD, HEADER, HGROUP, HR, HTML, IFRAME, IMG, INPUT, ISINDEX, LI,
        LINK, LISTING, MAIN, MARQUEE, MENU, META, NAV, NOEMBED, NOFRAMES, NOSCRIPT, OBJECT, OL, P, PARAM,
        PLAINTEXT, PRE, SCRIPT, SECTION, SELECT, SOURCE, STYLE, SUMMARY, TABLE, TBODY, TD, TEMPLATE, TEXTAREA,
        TFOOT, TH, THEAD, TITLE, TR, TRACK, UL, WBR, XMP,
    ]),
    (Traits::FORMATTING, &[A, B, BIG, CODE, EM, FONT, I, NOBR, S, SMALL, STRIKE, STRONG, TT, U]),
    (Traits::SCOPE, &[APPLET, CAPTION, HTML, MARQUEE, OBJECT, SELECT, TABLE, TD, TEMPLATE, TH]),
    (Traits::LIST, &[OL, UL]),
    (Traits::BUTTON, &[BUTTON]),
    (Traits::TABLE_SCOPE, &[HTML, TABLE, TEMPLATE]),
    (Traits::IMPLIED_END, &[DD, DT, LI, OPTGROUP, OPTION, P, RB, RP, RT, RTC]),
    (Traits::HEADING, &[H1, H2, H3, H4, H5, H6]),
    (Traits::TABLE_FRAME, &[TABLE, TBODY, TFOOT, THEAD, TR]),
    (Traits::VOID, &[
        AREA, BASE, BASEFONT, BGSOUND, BR, COL, EMBED, FRAME, HR, IMG, INPUT, KEYGEN, LINK, META, PARAM, SOURCE,
        TRACK, WBR,
    ]),
    (Traits::SCANNED, &[
        A, ANNOTATION_XML, AREA, AUDIO, BASE, EMBED, FONT, FRAME, IFRAME, IMAGE, IMG, LINK, MATH, META, NOEMBED,
        NOFRAMES, NOSCRIPT, PLAINTEXT, SCRIPT, SOURCE, STYLE, SVG, TEMPLATE, TEXTAREA, TITLE, TRACK, VIDEO, XMP,
    ]),
];

static TRAITS: [Traits; FIXED] = {
    let mut traits = [Traits::empty(); FIXED];
    let mut group = 0;
    while group < GROUPS.len() {
        let (flag, mut members) = GROUPS[group];
        while let [Name(number), rest @ ..] = members {
            traits[*number as usize] = traits[*number as usize].union(flag);
            members = rest;
        }
        group += 1;
    }
    traits
};

impl Traits {
    #[inline(always)]
    pub fn of(element: Name) -> Self {
        TRAITS.get(element.0 as usize).copied().unwrap_or(Self::empty())
    }
}
