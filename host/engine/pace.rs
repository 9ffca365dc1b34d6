//! How hard one host is pressed: by the settings, its Crawl-delay, its complaints and its latency.

use std::time::{Duration, Instant};

use crate::config::Settings;
use crate::config::table::{crawl, network};
use crate::frontier::Pace;

/// The good answers in a row that win back one slot.
const ANSWERS_PER_SLOT: u32 = 20;
const LEAST_PENALTY: Duration = Duration::from_millis(25);
const MOST_PENALTY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
struct Throttle {
    start_delay: Duration,
    max_delay: Duration,
    target_concurrency: f64,
}

/// What the settings say.
#[derive(Clone, Copy)]
pub(super) struct PaceRules {
    pub(super) usual: Pace,
    pub(super) logs_changes: bool,
    throttle: Option<Throttle>,
}

impl PaceRules {
    pub(super) fn new(settings: &Settings) -> Self {
        let throttle = settings.get(&network::AUTOTHROTTLE).then(|| Throttle {
            start_delay: settings.get(&network::AUTOTHROTTLE_START).duration(),
            max_delay: settings.get(&network::AUTOTHROTTLE_MAX).duration(),
            target_concurrency: settings.get(&network::AUTOTHROTTLE_TARGET).max(0.001),
        });
        let (concurrency, delay) = (settings.get(&crawl::PER_HOST), settings.get(&crawl::DELAY).duration());
        let usual = Pace { concurrency, delay, jitter: settings.get(&crawl::JITTER) };
        Self { usual, throttle, logs_changes: settings.get(&network::AUTOTHROTTLE_DEBUG) }
    }
}

/// What came of a request, as far as the pace is concerned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    /// A page or a redirect, after this latency.
    Good(Duration),
    /// Another status. Error pages come fast, which says nothing of the server's health.
    Error(Duration),
    /// 429.
    TooMany,
    /// 503.
    Overloaded,
    /// No response.
    None,
}

pub(super) struct HostPace {
    rules: PaceRules,
    pub(super) crawl_delay: Duration,
    slots: u32,
    last_cut: Option<Instant>,
    good_answers: u32,
    /// The delay for a host that still says 429 at one request at a time.
    penalty: Duration,
    throttled: Duration,
}

impl HostPace {
    pub(super) fn new(rules: PaceRules) -> Self {
        let throttled =
            rules.throttle.map_or(Duration::ZERO, |throttle| throttle.start_delay.min(throttle.max_delay));
        let (crawl_delay, penalty) = Default::default();
        Self {
            rules,
            crawl_delay,
            slots: rules.usual.concurrency,
            last_cut: None,
            good_answers: 0,
            penalty,
            throttled,
        }
    }

    pub(super) fn current(&self) -> Pace {
        let delay = self.rules.usual.delay.max(self.crawl_delay).max(self.penalty).max(self.throttled);
        Pace { concurrency: self.slots, delay, ..self.rules.usual }
    }

    pub(super) fn note(&mut self, answer: Answer, sent: Instant) {
        match answer {
            Answer::TooMany | Answer::Overloaded => self.back_off(answer, sent),
            Answer::Good(_) | Answer::Error(_) => self.recover(),
            Answer::None => {}
        }
        let Some(throttle) = self.rules.throttle else { return };
        // N requests are under way on average if one starts every latency / N.
        let wanted = |latency: Duration| latency.div_f64(throttle.target_concurrency);
        let delay = match answer {
            Answer::Good(latency) => wanted(latency).max((self.throttled + wanted(latency)) / 2),
            Answer::Error(latency) => wanted(latency).max(self.throttled),
            _ => (self.throttled * 2).max(LEAST_PENALTY),
        };
        self.throttled = delay.min(throttle.max_delay);
    }

    fn back_off(&mut self, answer: Answer, sent: Instant) {
        self.good_answers = 0;
        // A request that left before the last cut says nothing about its effect.
        if self.last_cut.is_some_and(|cut| sent < cut) {
            return;
        }
        self.last_cut = Some(Instant::now());
        if self.slots == 1 && answer == Answer::TooMany {
            self.penalty = (self.penalty * 2).clamp(LEAST_PENALTY, MOST_PENALTY);
        }
        self.slots = (self.slots / 2).max(1);
    }

    fn recover(&mut self) {
        if !self.penalty.is_zero() {
            self.penalty =
                Some(self.penalty * 7 / 8).filter(|penalty| *penalty > LEAST_PENALTY / 4).unwrap_or_default();
        } else if self.slots < self.rules.usual.concurrency {
            self.good_answers = (self.good_answers + 1) % ANSWERS_PER_SLOT;
            self.slots += u32::from(self.good_answers == 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLISECOND: Duration = Duration::from_millis(1);

    #[test]
    fn complaints_cost_slots_and_then_time_and_good_answers_win_them_back() {
        let rules = PaceRules::new(&Settings::default());
        let (mut pace, together) = (HostPace::new(rules), Instant::now() - MILLISECOND);
        (0..4).for_each(|_| pace.note(Answer::TooMany, together));
        assert_eq!((pace.current().concurrency, pace.current().delay), (2, Duration::ZERO));
        (0..20).for_each(|_| pace.note(Answer::TooMany, Instant::now()));
        assert_eq!((pace.current().concurrency, pace.current().delay), (1, MOST_PENALTY));
        (0..200).for_each(|_| pace.note(Answer::Good(MILLISECOND), Instant::now()));
        assert_eq!(pace.current(), rules.usual);
    }

    #[test]
    fn the_throttle_follows_the_latency_and_errors_never_speed_it_up() {
        let mut settings = Settings::default();
        settings
            .set("AUTOTHROTTLE_ENABLED", true)
            .unwrap()
            .set("AUTOTHROTTLE_TARGET_CONCURRENCY", 2)
            .unwrap();
        let mut pace = HostPace::new(PaceRules::new(&settings));
        let mut after = |times, answer| {
            (0..times).for_each(|_| pace.note(answer, Instant::now()));
            pace.current().delay.as_millis()
        };
        assert_eq!(after(1, Answer::Error(MILLISECOND)), 5000);
        assert_eq!(after(30, Answer::Good(MILLISECOND * 200)), 100);
        assert_eq!(after(1, Answer::Good(MILLISECOND * 2000)), 1000);
        assert_eq!(after(1, Answer::None), 2000);
        assert_eq!(after(9, Answer::Overloaded), 60_000);
    }
}
