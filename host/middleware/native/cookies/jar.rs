//! All cookie jars of a crawl, within their caps, and the form in which a job keeps them.

use std::collections::BTreeMap;

use bytes::Bytes;
use foldhash::HashMap;
use url::Url;

use super::cookie::{Cookie, host_of, site_of};
use crate::model::Name;

/// As in browsers. It keeps one site from pushing out the cookies of the others.
const MAX_PER_SITE: usize = 180;
const FORMAT_VERSION: u8 = 1;
/// A server that renews a cookie on every page would otherwise cost a write each time.
const NEGLIGIBLE_RENEWAL: u64 = 60;

/// A change for the job: a key, and a value unless it is deleted.
pub(super) type Change = (String, Option<Bytes>);

/// The name of a jar, and a site.
type Shelf = (Name, Name);

struct Held {
    cookie: Cookie,
    /// The number of its last change.
    number: u64,
}

#[derive(Default)]
pub(super) struct Jars {
    /// Each in the order in which its cookies were made.
    shelves: HashMap<Shelf, Vec<Held>>,
    by_number: BTreeMap<u64, Shelf>,
    size: usize,
    max_size: usize,
}

fn weight(jar: &str, cookie: &Cookie) -> usize {
    256 + 2 * jar.len() + cookie.name.len() + cookie.value.len() + cookie.domain.len() + cookie.path.len()
}

fn key(jar: &str, cookie: &Cookie) -> String {
    serde_json::json!([jar, cookie.domain, cookie.path, cookie.name.escape_ascii().to_string()]).to_string()
}

impl Jars {
    pub(super) fn new(max_size: usize) -> Self {
        Self { max_size, ..Self::default() }
    }

    /// The cookies to send, with the longest paths first.
    pub(super) fn matching(&self, jar: &str, url: &Url, now: impl FnOnce() -> i64) -> Vec<&Cookie> {
        let shelf =
            (!self.shelves.is_empty()).then(|| self.shelves.get(&(jar.into(), site_of(host_of(url)).into())));
        let Some(shelf) = shelf.flatten() else { return Vec::new() };
        let now = now();
        let mut cookies: Vec<_> = shelf
            .iter()
            .map(|held| &held.cookie)
            .filter(|cookie| !cookie.has_expired(now) && cookie.goes_to(url))
            .collect();
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        cookies
    }

    /// Sets a cookie, or deletes it if it has expired, and says what that changed.
    pub(super) fn set(&mut self, jar: &str, cookie: Cookie, now: i64) -> Vec<Change> {
        let shelf: Shelf = (jar.into(), site_of(&cookie.domain).into());
        let held = self.shelves.get(&shelf).map_or(&[][..], Vec::as_slice);
        let old = held.iter().position(|held| cookie.replaces(&held.cookie));
        if old.is_some_and(|old| is_same(&held[old].cookie, &cookie, now)) {
            return Vec::new();
        }
        let place = old.unwrap_or(held.len());
        let removed = old.map(|old| self.remove(&shelf, old));
        if cookie.has_expired(now) {
            return Vec::from_iter(removed);
        }
        let stored = postcard::to_vec(&(FORMAT_VERSION, jar, &cookie)).ok().map(Bytes::from);
        let mut changes = vec![(key(jar, &cookie), stored)];
        let number = self.by_number.last_key_value().map_or_default(|(last, _)| last + 1);
        self.size += weight(jar, &cookie);
        self.by_number.insert(number, shelf.clone());
        let held = self.shelves.entry(shelf.clone()).or_default();
        held.insert(place, Held { cookie, number });
        if held.len() > MAX_PER_SITE {
            changes.push(self.remove_oldest(&shelf));
        }
        while let Some(oldest) = self.by_number.values().next().filter(|_| self.size > self.max_size).cloned()
        {
            changes.push(self.remove_oldest(&oldest));
        }
        changes
    }

    /// Takes in a change that an earlier run or another worker made.
    pub(super) fn restore(&mut self, changed: &str, value: Option<&[u8]>, now: i64) {
        if let Some(Ok((FORMAT_VERSION, jar, cookie))) = value.map(postcard::from_bytes::<(u8, &str, Cookie)>)
        {
            self.set(jar, cookie, now);
        } else if let Ok([jar, domain, _, _]) = serde_json::from_str::<[Name; 4]>(changed) {
            let shelf = (jar, site_of(&domain).into());
            let place = self
                .shelves
                .get(&shelf)
                .and_then(|held| held.iter().position(|held| key(&shelf.0, &held.cookie) == changed));
            place.map(|place| self.remove(&shelf, place));
        }
    }

    fn remove_oldest(&mut self, shelf: &Shelf) -> Change {
        let held = &self.shelves[shelf];
        self.remove(shelf, (0..held.len()).min_by_key(|place| held[*place].number).unwrap_or(0))
    }

    fn remove(&mut self, shelf: &Shelf, place: usize) -> Change {
        let held = self.shelves.get_mut(shelf).expect("the place was found on this shelf");
        let Held { cookie, number } = held.remove(place);
        if held.is_empty() {
            self.shelves.remove(shelf);
        }
        self.by_number.remove(&number);
        self.size -= weight(&shelf.0, &cookie);
        (key(&shelf.0, &cookie), None)
    }
}

fn is_same(old: &Cookie, new: &Cookie, now: i64) -> bool {
    let ends_alike = match (old.expires, new.expires) {
        (Some(old), Some(new)) if old.min(new) - now > 10 * NEGLIGIBLE_RENEWAL as i64 => {
            old.abs_diff(new) <= NEGLIGIBLE_RENEWAL
        }
        (old, new) => old == new,
    };
    ends_alike && (&old.value, old.secure, old.host_only) == (&new.value, new.secure, new.host_only)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caps_hold_and_a_copy_made_of_the_changes_is_the_same() {
        let mut random = fastrand::Rng::with_seed(7);
        let urls: [Url; 2] = ["http://a.test/", "http://b.test/"].map(|url| url.parse().unwrap());
        let (mut jars, mut copy) = (Jars::new(80_000), Jars::new(usize::MAX));
        for step in 0..3000 {
            let (jar, url) = (["", "", "", "1"][random.usize(..4)], &urls[usize::from(random.u8(..5) == 0)]);
            let line = format!("k{}={step}; Max-Age={}", random.u16(..400), random.u8(..8));
            for (key, value) in jars.set(jar, Cookie::parse(line.as_bytes(), url, 0).unwrap(), 0) {
                copy.restore(&key, value.as_deref(), 0);
            }
            assert!(jars.size <= 80_000 && jars.matching(jar, url, || 0).len() <= MAX_PER_SITE);
            assert_eq!(jars.matching(jar, url, || 0), copy.matching(jar, url, || 0));
        }
        assert!(jars.size > 70_000);
    }
}
