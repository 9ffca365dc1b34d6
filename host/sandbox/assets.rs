//! Files that travel inside a plugin, in a custom section at the end of its component.
//!
//! What comes before that section is compiled and cached on its own, so plugins that share a runtime share
//! its machine code.

use std::collections::BTreeMap;

use bytes::Bytes;

const SECTION: &[u8] = b"crawlbox:assets";
const VERSION: u8 = 1;
const PREAMBLE_SIZE: usize = 8;
const CUSTOM_SECTION: u8 = 0;
const MAX_FILES: usize = 200_000;

/// Files by name.
#[derive(Debug, Default, PartialEq)]
pub struct Assets {
    files: BTreeMap<String, Bytes>,
    size: usize,
}

impl Assets {
    /// Adds a file, or replaces the one of that name.
    pub fn insert(&mut self, name: String, contents: Vec<u8>) {
        self.size += contents.len();
        self.size -= self.files.insert(name, contents.into()).map_or_default(|old| old.len());
    }

    /// One file.
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.files.get(name).map(AsRef::as_ref)
    }

    /// All names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The bytes in all files.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Adds the section to a component. Wasm and postcard write lengths alike, as LEB128.
    pub fn append_to(&self, component: &mut Vec<u8>) -> anyhow::Result<()> {
        let section = postcard::to_vec(&(SECTION, VERSION, &self.files))?;
        component.extend(postcard::to_vec(&(CUSTOM_SECTION, section.len()))?);
        component.extend(section);
        Ok(())
    }

    /// Takes a plugin's file apart. What is not well-formed Wasm is left for the compiler to judge.
    pub(super) fn split(bytes: &[u8]) -> Result<(&[u8], Self), String> {
        let mut rest = bytes.get(PREAMBLE_SIZE..).unwrap_or_default();
        while let Ok(((id, section), after)) = postcard::take_from_bytes::<(u8, &[u8])>(rest) {
            if let (CUSTOM_SECTION, [], Ok((SECTION, contents))) =
                (id, after, postcard::take_from_bytes::<&[u8]>(section))
            {
                return Ok((&bytes[..bytes.len() - rest.len()], Self::read(contents)?));
            }
            rest = after;
        }
        Ok((bytes, Self::default()))
    }

    fn read(contents: &[u8]) -> Result<Self, String> {
        let damaged = |_| "its assets are damaged; build it again".to_owned();
        match postcard::from_bytes::<(u8, usize)>(contents).map_err(damaged)? {
            (VERSION, ..=MAX_FILES) => {}
            (VERSION, _) => return Err(format!("it has more than {MAX_FILES} assets")),
            _ => return Err("its assets are of another version of crawlbox; build it again".into()),
        }
        let files: BTreeMap<String, Bytes> = postcard::from_bytes(&contents[1..]).map_err(damaged)?;
        Ok(Self { size: files.values().map(Bytes::len).sum(), files })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn assets_come_back_out_and_no_damage_panics() {
        let component = wat::parse_str("(component (core module))").unwrap();
        let mut assets = Assets::default();
        assets.insert("a/b.py".into(), vec![7; 300]);
        assets.insert("empty".into(), Vec::new());
        let mut whole = component.clone();
        assets.append_to(&mut whole).unwrap();
        assert_eq!(Assets::split(&whole).unwrap(), (&component[..], assets));
        assert_eq!(Assets::split(&component).unwrap(), (&component[..], Assets::default()));

        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut damaged = whole[..whole.len() - random.usize(..2) * random.usize(..whole.len())].to_vec();
            let at = random.usize(..damaged.len().min(60));
            damaged[at] = random.u8(..);
            assert!(Assets::split(&damaged).map_or(true, |(code, _)| damaged.starts_with(code)));
        }
    }
}
