//! Whether an origin is up, and how long it is left alone while it is not. It reads no clock and does no I/O.

use std::time::{Duration, Instant};

use crate::model::Fingerprint;

/// So many different requests failing in a row are reason to look whether the whole origin is down.
const SUSPICIOUS_STREAK: usize = 8;
const SHORTEST_REST: Duration = Duration::from_millis(250);
const LONGEST_REST: Duration = Duration::from_secs(15);
/// How long an origin that was given up fails its requests untried.
const GIVEN_UP_FOR: Duration = Duration::from_secs(60);

struct Outage {
    since: Instant,
    /// Tells it from the origin's other outages, in any process.
    id: u32,
    /// Until when it is given up, and why.
    given_up: Option<(Instant, String)>,
}

#[derive(Default)]
pub(super) struct Health {
    /// An origin that has never answered is not waited for.
    pub(super) has_served: bool,
    /// Whether the job has been told so.
    pub(super) is_on_record: bool,
    /// The URL of a GET that went well, or empty.
    pub(super) good_page: String,
    /// The different requests that have failed since the last answer.
    streak: Vec<Fingerprint>,
    /// All failures since the last answer.
    pub(super) failures: u32,
    outage: Option<Outage>,
}

/// What to do about an origin that is down.
#[derive(Debug, PartialEq)]
pub(super) enum Parking {
    Rest { length: Duration, outage: u32, is_new: bool },
    GiveUp,
}

impl Health {
    /// Notes an answer, and gives the length of the outage that it ends.
    pub(super) fn note_answer(&mut self, now: impl FnOnce() -> Instant) -> Option<Duration> {
        (self.has_served, self.failures) = (true, 0);
        self.streak.clear();
        self.outage.take().map(|outage| now() - outage.since)
    }

    pub(super) fn note_failure(&mut self, request: Fingerprint) {
        self.failures = self.failures.saturating_add(1);
        if !self.is_suspect() && !self.streak.contains(&request) {
            self.streak.push(request);
        }
    }

    pub(super) fn is_suspect(&self) -> bool {
        self.streak.len() >= SUSPICIOUS_STREAK
    }

    pub(super) fn several_fail(&self) -> bool {
        self.streak.len() > 2
    }

    pub(super) fn is_down(&self) -> bool {
        self.outage.is_some()
    }

    /// Why requests are not even tried just now.
    pub(super) fn given_up(&self, now: Instant) -> Option<&str> {
        self.outage.as_ref()?.given_up.as_ref().filter(|(until, _)| now < *until).map(|(_, why)| why.as_str())
    }

    pub(super) fn note_down(&mut self, cause: &str, now: Instant, max_wait: Duration) -> Parking {
        let is_new = self.outage.is_none();
        let outage =
            self.outage.get_or_insert_with(|| Outage { since: now, id: fastrand::u32(..), given_up: None });
        let length = now - outage.since;
        if length >= max_wait {
            let why =
                format!("the host has been down for longer than downloader.max-wait ({max_wait:?}): {cause}");
            outage.given_up = Some((now + GIVEN_UP_FOR, why));
            return Parking::GiveUp;
        }
        Parking::Rest {
            length: (length / 5).clamp(SHORTEST_REST, LONGEST_REST).min(max_wait - length),
            outage: outage.id,
            is_new,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rests_grow_up_to_the_ceiling_and_an_answer_ends_it_all() {
        let (mut health, start, ceiling) = (Health::default(), Instant::now(), Duration::from_secs(600));
        let (mut now, mut rests) = (start, Vec::new());
        while let Parking::Rest { length, .. } = health.note_down("refused", now, ceiling) {
            rests.push(length);
            now += length;
        }
        assert_eq!(
            (rests[0], rests.iter().max(), now - start),
            (SHORTEST_REST, Some(&LONGEST_REST), ceiling)
        );
        assert!(health.given_up(now).is_some_and(|why| why.ends_with("refused")));
        assert_eq!(health.given_up(now + GIVEN_UP_FOR), None);
        assert_eq!(health.note_answer(|| now), Some(ceiling));
        assert!(!health.is_down());
    }

    #[test]
    fn one_url_that_keeps_failing_raises_no_suspicion() {
        let mut health = Health::default();
        (0..100).for_each(|_| health.note_failure(Fingerprint::of_key("same")));
        assert!(!health.is_suspect());
        (0..8).for_each(|number| health.note_failure(Fingerprint::of_key(&number.to_string())));
        assert!(health.is_suspect());
    }
}
