//! A queue per host, and the choice of which ready host goes next. It reads no clock and does no I/O.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::{Order, Pace};
use crate::model::Name;

/// The number of a host in one scheduler.
pub type HostId = u32;

/// The lowest goes first: by priority, then by a number that is negative where the newest is first.
/// Packed, so that with a `u32` it makes an entry of 16 bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub struct Rank(i32, i64);

impl Rank {
    /// The number that the thing was pushed under.
    pub fn number(self) -> u64 {
        self.1.unsigned_abs()
    }
}

struct Entry<T>(Rank, T);

impl<T> Ord for Entry<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

impl<T> PartialOrd for Entry<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Entry<T> {}

/// Where a host is listed.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Nowhere: it has nothing queued, or no free slot.
    Idle,
    /// With the leases that it has out. The host with the fewest goes first, so that one that hangs gets a second
    /// slot only when no other can use it.
    Ready(u32, Rank),
    Sleeping(Instant),
}

struct Host<T> {
    queue: BinaryHeap<Entry<T>>,
    leased: u32,
    pace: Pace,
    not_before: Option<Instant>,
    place: Place,
}

/// Orders things of type `T` within the pace of their hosts.
pub struct Scheduler<T> {
    order: Order,
    first_pace: Pace,
    ids: HashMap<Name, HostId>,
    hosts: Vec<Host<T>>,
    ready: BTreeSet<(u32, Rank, HostId)>,
    sleeping: BTreeSet<(Instant, HostId)>,
    delayed: BTreeMap<(Instant, Rank), (HostId, T)>,
    pushed: u64,
    queued: u64,
    leased: u64,
}

impl<T> Scheduler<T> {
    pub fn new(order: Order, first_pace: Pace) -> Self {
        let (ids, hosts, ready, sleeping, delayed) = Default::default();
        Self { order, first_pace, ids, hosts, ready, sleeping, delayed, pushed: 0, queued: 0, leased: 0 }
    }

    /// The number of a host, which is made on first sight.
    pub fn host(&mut self, name: &str) -> HostId {
        if let Some(id) = self.ids.get(name) {
            return *id;
        }
        let id = self.hosts.len() as HostId;
        let queue = BinaryHeap::new();
        self.hosts.push(Host {
            queue,
            leased: 0,
            pace: self.first_pace,
            not_before: None,
            place: Place::Idle,
        });
        self.ids.insert(name.into(), id);
        id
    }

    pub fn push(&mut self, id: HostId, priority: i32, delay: Duration, thing: T, now: Instant) {
        self.pushed += 1;
        self.push_numbered(id, priority, self.pushed..=self.pushed, delay, thing, now);
    }

    /// Pushes a thing that stands for several in a row. Popping it gives the rank of the first to go.
    pub fn push_numbered(
        &mut self,
        id: HostId,
        priority: i32,
        numbers: RangeInclusive<u64>,
        delay: Duration,
        thing: T,
        now: Instant,
    ) {
        self.queued += 1;
        let rank = match self.order {
            Order::Priority => Rank(!priority, *numbers.start() as i64),
            Order::Bfs => Rank(0, *numbers.start() as i64),
            Order::Dfs => Rank(0, -(*numbers.end() as i64)),
        };
        if delay.is_zero() {
            self.change(id, now, |host| host.queue.push(Entry(rank, thing)));
        } else {
            self.delayed.insert((now + delay, rank), (id, thing));
        }
    }

    /// Pushes back what is left of several in a row, after the one of this rank.
    pub fn push_rest(&mut self, id: HostId, Rank(priority, number): Rank, thing: T, now: Instant) {
        self.queued += 1;
        self.change(id, now, |host| host.queue.push(Entry(Rank(priority, number + 1), thing)));
    }

    /// The best thing among the least busy of the hosts that are ready. Its host's slot is taken until [`Self::release`].
    pub fn pop(&mut self, now: Instant) -> Option<(HostId, Rank, T)> {
        self.wake(now);
        let (.., id) = *self.ready.first()?;
        self.queued -= 1;
        self.leased += 1;
        let Entry(rank, thing) = self.change(id, now, |host| {
            host.leased += 1;
            host.wait_until(now + host.pace.gap());
            host.queue.pop()
        })?;
        Some((id, rank, thing))
    }

    pub fn release(&mut self, id: HostId, now: Instant) {
        self.leased -= 1;
        self.change(id, now, |host| host.leased -= 1);
    }

    pub fn set_pace(&mut self, name: &str, pace: Pace, now: Instant) {
        let id = self.host(name);
        self.change(id, now, |host| {
            host.pace = pace;
            if host.leased > 0 {
                host.wait_until(now + pace.gap());
            }
        });
    }

    pub fn pause(&mut self, name: &str, length: Duration, now: Instant) {
        let id = self.host(name);
        self.change(id, now, |host| host.wait_until(now + length));
    }

    /// How long until something may be ready without a push or a release.
    pub fn wait(&self, now: Instant) -> Option<Duration> {
        let ready = self.ready.first().map(|_| now);
        let waking = self.sleeping.first().map(|(at, _)| *at);
        let due = self.delayed.first_key_value().map(|((at, _), _)| *at);
        [ready, waking, due].into_iter().flatten().min().map(|at| at.saturating_duration_since(now))
    }

    /// The things that are queued or delayed.
    pub fn queued(&self) -> u64 {
        self.queued
    }

    /// Whether nothing is queued, delayed or leased.
    pub fn is_drained(&self) -> bool {
        self.queued == 0 && self.leased == 0
    }

    fn wake(&mut self, now: Instant) {
        while let Some(due) = self.delayed.first_entry().filter(|first| first.key().0 <= now) {
            let ((_, rank), (id, thing)) = due.remove_entry();
            self.change(id, now, |host| host.queue.push(Entry(rank, thing)));
        }
        while let Some(&(_, id)) = self.sleeping.first().filter(|(at, _)| *at <= now) {
            self.change(id, now, |_| ());
        }
    }

    /// Changes a host and lists it where it then belongs.
    fn change<R>(&mut self, id: HostId, now: Instant, change: impl FnOnce(&mut Host<T>) -> R) -> R {
        let host = &mut self.hosts[id as usize];
        let result = change(host);
        let place = match (host.queue.peek(), host.not_before) {
            (None, _) => Place::Idle,
            _ if host.leased >= host.pace.concurrency => Place::Idle,
            (_, Some(at)) if at > now => Place::Sleeping(at),
            (Some(Entry(rank, _)), _) => Place::Ready(host.leased, *rank),
        };
        if place != host.place {
            match std::mem::replace(&mut host.place, place) {
                Place::Idle => false,
                Place::Ready(leased, rank) => self.ready.remove(&(leased, rank, id)),
                Place::Sleeping(at) => self.sleeping.remove(&(at, id)),
            };
            match place {
                Place::Idle => false,
                Place::Ready(leased, rank) => self.ready.insert((leased, rank, id)),
                Place::Sleeping(at) => self.sleeping.insert((at, id)),
            };
        }
        result
    }
}

impl<T> Host<T> {
    fn wait_until(&mut self, at: Instant) {
        self.not_before = self.not_before.max(Some(at));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Queued {
        host: usize,
        priority: i32,
        due: Instant,
        number: i64,
    }

    /// Compares the scheduler with a plain search through everything that is queued.
    #[test]
    fn it_always_pops_the_best_request_that_is_allowed() {
        let tick = Duration::from_millis(10);
        for seed in 0..60 {
            let mut random = fastrand::Rng::with_seed(seed);
            let order = [Order::Priority, Order::Bfs, Order::Dfs][seed as usize % 3];
            let pace = Pace { concurrency: random.u32(1..4), delay: tick * random.u32(..3), jitter: false };
            let mut scheduler = Scheduler::new(order, pace);
            let names = ["a", "b", "c"];
            let ids = names.map(|name| scheduler.host(name));
            let mut now = Instant::now();
            let (mut queued, mut leased, mut not_before) = (Vec::<Queued>::new(), [0; 3], [now; 3]);
            for number in 0..500 {
                let host = random.usize(..3);
                match random.u8(..10) {
                    0..3 => {
                        let (priority, delay) = (random.i32(-2..3), tick * random.u32(..8).saturating_sub(4));
                        scheduler.push(ids[host], priority, delay, number, now);
                        queued.push(Queued { host, priority, due: now + delay, number });
                    }
                    3..5 if leased[host] > 0 => {
                        scheduler.release(ids[host], now);
                        leased[host] -= 1;
                    }
                    5 => now += tick * 2,
                    6 if random.bool() => {
                        scheduler.pause(names[host], tick * 3, now);
                        not_before[host] = not_before[host].max(now + tick * 3);
                    }
                    _ => {
                        let has_slot = |q: &&Queued| leased[q.host] < pace.concurrency;
                        let ready_at = |q: &Queued| q.due.max(not_before[q.host]);
                        let best =
                            queued.iter().filter(has_slot).filter(|q| ready_at(q) <= now).min_by_key(|q| {
                                match order {
                                    Order::Priority => (leased[q.host], -q.priority, q.number),
                                    Order::Bfs => (leased[q.host], 0, q.number),
                                    Order::Dfs => (leased[q.host], 0, -q.number),
                                }
                            });
                        let best = best.map(|q| (q.host, q.number));
                        assert_eq!(
                            scheduler.pop(now).map(|(host, _, number)| (host, number)),
                            best.map(|(host, number)| (ids[host], number)),
                            "seed {seed}"
                        );
                        if let Some((host, number)) = best {
                            queued.retain(|q| q.number != number);
                            leased[host] += 1;
                            not_before[host] = now + pace.delay;
                        } else if let Some(next) = queued.iter().filter(has_slot).map(ready_at).min() {
                            assert!(
                                scheduler.wait(now).is_some_and(|wait| now + wait <= next),
                                "seed {seed}"
                            );
                        }
                    }
                }
                assert_eq!(scheduler.queued(), queued.len() as u64);
            }
        }
    }
}
