//! Element and attribute names as numbers: fixed ones for common names, the rest numbered per tree.

use std::hash::BuildHasher;

use hashbrown::HashTable;

/// The number of a name. Equal names in one tree have equal numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

/// Stands for any name that has no fixed number, and for the name of a text node or comment.
pub const UNKNOWN: Name = Name(0);

/// Before the semicolon, the names that code refers to; after it, those that are merely frequent.
macro_rules! fixed_names {
    ($($constant:ident = $text:literal)*; $($frequent:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }
        $(pub const $constant: Name = Name(Position::$constant as u32 + 1);)*
        const TEXTS: &[&str] = &["", $($text,)* $($frequent),*];
    };
}

fixed_names! {
    A="a" ABBR="abbr" ACRONYM="acronym" ACTION="action" ADDRESS="address" ANNOTATION_XML="annotation-xml"
    APPLET="applet" AREA="area" ARIA_HIDDEN="aria-hidden" ARTICLE="article" ASIDE="aside" AUDIO="audio"
    B="b" BASE="base" BASEFONT="basefont" BDO="bdo" BGSOUND="bgsound" BIG="big" BLOCKQUOTE="blockquote"
    BODY="body" BR="br" BUTTON="button" CAPTION="caption" CENTER="center" CHARSET="charset" CITE="cite"
    CLASS="class" CODE="code" COL="col" COLGROUP="colgroup" COLOR="color" CONTENT="content" DD="dd"
    DESC="desc" DETAILS="details" DFN="dfn" DIALOG="dialog" DIR="dir" DIV="div" DL="dl" DT="dt" EM="em"
    EMBED="embed" ENCODING="encoding" FACE="face" FIELDSET="fieldset" FIGCAPTION="figcaption"
    FIGURE="figure" FONT="font" FOOTER="footer" FOREIGNOBJECT="foreignobject" FORM="form" FRAME="frame"
    FRAMESET="frameset" H1="h1" H2="h2" H3="h3" H4="h4" H5="h5" H6="h6" HEAD="head" HEADER="header"
    HGROUP="hgroup" HIDDEN="hidden" HR="hr" HREF="href" HTML="html" HTTP_EQUIV="http-equiv" I="i" ID="id"
    IFRAME="iframe" IMAGE="image" IMG="img" INPUT="input" ISINDEX="isindex" KBD="kbd" KEYGEN="keygen"
    LEGEND="legend" LI="li" LINK="link" LISTING="listing" MAIN="main" MALIGNMARK="malignmark" MAP="map"
    MARQUEE="marquee" MATH="math" MENU="menu" META="meta" MGLYPH="mglyph" MI="mi" MN="mn" MO="mo" MS="ms"
    MTEXT="mtext" NAME="name" NAV="nav" NOBR="nobr" NOEMBED="noembed" NOFRAMES="noframes"
    NOSCRIPT="noscript" OBJECT="object" OL="ol" OPTGROUP="optgroup" OPTION="option" P="p" PARAM="param"
    PLAINTEXT="plaintext" POSTER="poster" PRE="pre" Q="q" RB="rb" REFERRERPOLICY="referrerpolicy" REL="rel"
    ROLE="role" RP="rp" RT="rt" RTC="rtc" RUBY="ruby" S="s" SAMP="samp" SCRIPT="script" SEARCH="search"
    SECTION="section" SELECT="select" SIZE="size" SMALL="small" SOURCE="source" SPAN="span" SRC="src"
    SRCSET="srcset" STRIKE="strike" STRONG="strong" STYLE="style" SUB="sub" SUMMARY="summary" SUP="sup"
    SVG="svg" TABLE="table" TBODY="tbody" TD="td" TEMPLATE="template" TEXTAREA="textarea" TFOOT="tfoot"
    TH="th" THEAD="thead" TITLE="title" TR="tr" TRACK="track" TT="tt" TYPE="type" U="u" UL="ul" VAR="var"
    VIDEO="video" WBR="wbr" XMP="xmp";
    "align" "alt" "aria-label" "colspan" "d" "fill" "for" "height" "label" "lang" "loading" "path"
    "tabindex" "target" "time" "valign" "value" "viewbox" "width"
}

/// How many numbers are fixed.
pub const FIXED: usize = TEXTS.len();

/// A fixed name is shorter than this, so that it fits one integer together with its length.
const KEY_BYTES: usize = 16;
const SLOT_BITS: u32 = 11;

const fn key_of(name: &[u8]) -> u128 {
    let mut bytes = [0; KEY_BYTES];
    bytes.split_at_mut(name.len()).0.copy_from_slice(name);
    bytes.make_ascii_lowercase();
    bytes[KEY_BYTES - 1] = name.len() as u8;
    u128::from_le_bytes(bytes)
}

const fn slot_of(key: u128, multiplier: u64) -> usize {
    ((key as u64 ^ (key >> 64) as u64).wrapping_mul(multiplier) >> (64 - SLOT_BITS)) as usize
}

static KEYS: [u128; 256] = {
    let mut keys = [u128::MAX; 256];
    let mut index = 1;
    while index < FIXED {
        keys[index] = key_of(TEXTS[index].as_bytes());
        index += 1;
    }
    keys
};

/// A perfect hash: the first multiplier of a fixed series that gives each name a slot of its own. The
/// series starts at one that fits, so only a change to the names makes the compiler search.
#[allow(long_running_const_eval)]
const HASH: (u64, [u8; 1 << SLOT_BITS]) = {
    let mut multiplier = 0x59f6_7332_93d6_2c0d_u64;
    loop {
        let mut slots = [0; 1 << SLOT_BITS];
        let mut index = 1;
        while index < FIXED && slots[slot_of(KEYS[index], multiplier)] == 0 {
            slots[slot_of(KEYS[index], multiplier)] = index as u8;
            index += 1;
        }
        if index == FIXED {
            break (multiplier, slots);
        }
        multiplier = multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
};
const MULTIPLIER: u64 = HASH.0;
static SLOTS: [u8; 1 << SLOT_BITS] = HASH.1;

/// For each length, the bits of a key that hold the name.
static MASKS: [u128; KEY_BYTES] = {
    let mut masks = [0; KEY_BYTES];
    let mut length = 0;
    while length < KEY_BYTES {
        masks[length] = (1 << (8 * length)) - 1;
        length += 1;
    }
    masks
};

impl Name {
    #[inline(always)]
    fn of_key(key: u128) -> Option<Self> {
        let index = SLOTS[slot_of(key, MULTIPLIER)];
        (KEYS[usize::from(index)] == key).then_some(Self(index.into()))
    }

    /// The fixed number of `input[start..end]` in any case, or [`UNKNOWN`].
    #[inline(always)]
    pub fn within(input: &[u8], start: usize, end: usize) -> Self {
        let length = end - start;
        if let Some(mask) = MASKS.get(length)
            && let Some(window) = input[start..].first_chunk()
            && let Some(name) = Self::of_key(u128::from_le_bytes(*window) & mask | (length as u128) << 120)
        {
            return name;
        }
        Self::ignoring_case(&input[start..end])
    }

    #[inline(never)]
    fn ignoring_case(name: &[u8]) -> Self {
        if name.len() < KEY_BYTES { Self::of_key(key_of(name)).unwrap_or(UNKNOWN) } else { UNKNOWN }
    }

    /// The fixed number of exactly this name.
    pub fn fixed(name: &str) -> Option<Self> {
        Some(Self::ignoring_case(name.as_bytes())).filter(|&found| found != UNKNOWN && found.text() == name)
    }

    /// The text of a fixed name.
    pub fn text(self) -> &'static str {
        TEXTS.get(self.0 as usize).copied().unwrap_or_default()
    }
}

/// The names of one tree. A name is a local part in a namespace, and a namespace is the name whose text is
/// its URI, or [`UNKNOWN`] for none.
#[derive(Debug, Clone, Default)]
pub struct Names {
    text: String,
    entries: Vec<Entry>,
    table: HashTable<Name>,
    hasher: foldhash::fast::RandomState,
}

#[derive(Debug, Clone)]
struct Entry {
    namespace: Name,
    start: u32,
    end: u32,
    hash: u64,
}

impl Names {
    pub fn find(&self, namespace: Name, local: &str) -> Option<Name> {
        if namespace == UNKNOWN
            && let Some(name) = if local.is_empty() { Some(UNKNOWN) } else { Name::fixed(local) }
        {
            return Some(name);
        }
        let is_it = |&name: &Name| self.namespace(name) == namespace && self.local(name) == local;
        self.table.find(self.hasher.hash_one((namespace, local)), is_it).copied()
    }

    pub fn intern(&mut self, namespace: Name, local: &str) -> Name {
        self.find(namespace, local).unwrap_or_else(|| {
            let name = Name((FIXED + self.entries.len()) as u32);
            let (start, hash) = (self.text.len() as u32, self.hasher.hash_one((namespace, local)));
            self.text.push_str(local);
            self.entries.push(Entry { namespace, start, end: self.text.len() as u32, hash });
            self.table.insert_unique(hash, name, |name| self.entries[name.0 as usize - FIXED].hash);
            name
        })
    }

    fn entry(&self, name: Name) -> Option<&Entry> {
        self.entries.get((name.0 as usize).checked_sub(FIXED)?)
    }

    pub fn local(&self, name: Name) -> &str {
        self.entry(name).map_or(name.text(), |entry| &self.text[entry.start as usize..entry.end as usize])
    }

    pub fn namespace(&self, name: Name) -> Name {
        self.entry(name).map_or(UNKNOWN, |entry| entry.namespace)
    }

    pub fn memory(&self) -> usize {
        self.text.capacity() + self.entries.capacity() * size_of::<Entry>() + self.table.allocation_size()
    }
}
