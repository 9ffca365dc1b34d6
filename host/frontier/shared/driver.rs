//! The thread that talks to Redis for a worker. Whatever has piled up goes in one call of exchange.lua, and
//! with nothing to say it still calls, which is what renews the worker's leases.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use redis::Cmd;
use tokio::sync::oneshot;

use super::pushed;
use super::store::{self, EXCHANGE, Store};
use crate::frontier::seen::SeenLately;
use crate::frontier::{Pace, Ticket, Watcher, own_mark, stored};
use crate::model::{Fingerprint, Name, Request, Stats, printable};
use crate::{Error, Result};

/// How often a worker with free slots asks for work.
const POLL_INTERVAL: Duration = Duration::from_millis(40);
/// How often it fetches all counters, and looks for pushed URLs while it is busy.
const NEWS_INTERVAL: Duration = Duration::from_millis(500);
const ID_LENGTH: usize = 12;

pub enum Message {
    /// The arguments of a commit, whether it finishes a lease, and the marks that are sure once it is applied.
    Commit(Cmd, Option<Ticket>, Vec<Fingerprint>, oneshot::Sender<()>),
    Want(oneshot::Sender<()>),
    Pace(Name, Pace),
    Pause(Name, Duration),
    Run(Box<dyn FnOnce(&mut Driver) + Send>),
    /// With whether the job is finished.
    Leave(bool, oneshot::Sender<()>),
}

/// A lease of this worker.
#[derive(Clone)]
pub struct Held {
    pub id: Name,
    /// The number of the call that gave it, without which it cannot be finished.
    pub token: u64,
    pub identity: Option<Fingerprint>,
    pub claimed: Option<Fingerprint>,
}

/// What the worker knows of the job.
#[derive(Default)]
pub struct View {
    /// Leases that were taken for slots which are about to ask.
    pub ready: VecDeque<(Request, Ticket, Instant)>,
    pub held: HashMap<Ticket, Held>,
    /// Until then there is no point in asking for work.
    pub quiet_until: Option<Instant>,
    pub last_refusal: Option<Instant>,
    pub is_drained: bool,
    pub queued: u64,
    pub stats: Stats,
    pub error: Option<Error>,
}

#[derive(Default)]
pub struct Shared {
    pub view: Mutex<View>,
    pub seen: SeenLately,
    pub generation: AtomicU64,
}

/// What a worker is once it has joined.
pub struct Membership {
    pub spider: String,
    pub heartbeat: Duration,
    pub round: u64,
    pub is_waiting: bool,
    pub first_pace: Pace,
    /// Empty unless items go to the job's own Redis.
    pub items_key: String,
    pub start_key: String,
}

pub struct Driver {
    pub store: Store,
    pub shared: Arc<Shared>,
    pub worker: String,
    pub membership: Option<Membership>,
    pub watchers: Vec<(String, Watcher)>,
    paces: HashMap<Name, Pace>,
    /// Steps that the last answer gave rise to.
    follow_up: Cmd,
    calls: u64,
    tickets: u64,
    version: u64,
    last_call: Instant,
    last_news: Option<Instant>,
    last_lease: Instant,
}

#[derive(Default)]
struct Batch {
    steps: Cmd,
    wanted: usize,
    freed: usize,
    marks: Vec<Vec<Fingerprint>>,
    waiters: Vec<oneshot::Sender<()>>,
    is_last: bool,
}

type Pairs<T> = Vec<(String, T)>;
type Figures = (bool, bool, bool, u64, u64, u64, u64);
type Answer = (String, Vec<Vec<u8>>, Pairs<Option<Vec<u8>>>, Pairs<String>, Vec<Vec<u8>>, Figures);

impl Driver {
    pub fn new(store: Store, shared: Arc<Shared>) -> Self {
        let (watchers, paces, follow_up, now) = (Vec::new(), HashMap::default(), Cmd::new(), Instant::now());
        let worker = format!("{:016x}", uuid::Uuid::new_v4().as_u64_pair().1);
        let (calls, tickets, version, last_news) = (0, 0, 0, None);
        Self {
            store,
            shared,
            worker,
            membership: None,
            watchers,
            paces,
            follow_up,
            calls,
            tickets,
            version,
            last_call: now,
            last_news,
            last_lease: now,
        }
    }

    /// Those who wait for an answer find the error in the view once the inbox is gone.
    pub fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            let heartbeat = self.membership.as_ref().map_or(Duration::MAX, |membership| membership.heartbeat);
            let has_follow_up = self.follow_up.args_iter().len() > 0;
            let patience = if has_follow_up {
                Duration::ZERO
            } else {
                heartbeat.saturating_sub(self.last_call.elapsed())
            };
            let first = match inbox.recv_timeout(patience) {
                Err(RecvTimeoutError::Disconnected) => Some(Message::Leave(false, oneshot::channel().0)),
                other => other.ok(),
            };
            let mut batch = Batch { steps: std::mem::take(&mut self.follow_up), ..Batch::default() };
            let messages: Vec<_> = first.into_iter().chain(inbox.try_iter()).collect();
            messages.into_iter().for_each(|message| self.gather(message, &mut batch));
            let has_business = batch.wanted > 0 || batch.steps.args_iter().len() > 0;
            if (has_business || self.last_call.elapsed() >= heartbeat)
                && let Err(error) = self.exchange(&mut batch)
            {
                self.shared.view.lock().error = Some(error);
                return;
            }
            batch.waiters.into_iter().for_each(|waiter| _ = waiter.send(()));
            if batch.is_last {
                return;
            }
        }
    }

    fn gather(&mut self, message: Message, batch: &mut Batch) {
        match message {
            Message::Commit(arguments, ticket, marks, waiter) => {
                store::push_all(&mut batch.steps, &arguments);
                batch.freed += usize::from(
                    ticket.and_then(|ticket| self.shared.view.lock().held.remove(&ticket)).is_some(),
                );
                batch.marks.push(marks);
                batch.waiters.push(waiter);
            }
            Message::Want(waiter) => {
                batch.wanted += 1;
                batch.waiters.push(waiter);
            }
            Message::Pace(host, pace) => {
                push_pace(&mut batch.steps, &host, pace);
                self.paces.insert(host, pace);
            }
            Message::Pause(host, length) => {
                _ = batch.steps.arg("pause").arg(host.as_str()).arg(milliseconds(length))
            }
            Message::Run(task) => task(self),
            Message::Leave(is_finished, waiter) => {
                batch.steps.arg("leave").arg(is_finished);
                batch.waiters.push(waiter);
                (batch.is_last, self.last_news) = (true, None);
            }
        }
    }

    fn exchange(&mut self, batch: &mut Batch) -> Result<()> {
        let Some(membership) = &self.membership else { return Ok(()) };
        (self.calls, self.last_call) = (self.calls + 1, Instant::now());
        let wants_news = self.last_news.is_none_or(|last| last.elapsed() >= NEWS_INTERVAL);
        let (wanted, is_hungry) = {
            let view = self.shared.view.lock();
            // A slot that commits asks for its next lease at once, unless the crawl is ending.
            let is_ending = view.ready.front().is_some_and(|(.., since)| since.elapsed() > POLL_INTERVAL);
            let is_hungry = view.last_refusal.is_some_and(|last| last.elapsed() < 2 * POLL_INTERVAL);
            (batch.wanted + if is_ending { 0 } else { batch.freed }, is_hungry)
        };
        let mut was_away = false;
        let answer: Answer = self.store.link.run(|connection, is_repeat| {
            was_away |= is_repeat;
            let mut call = EXCHANGE.call(&self.store.prefix);
            call.arg(&self.store.id).arg(&self.worker).arg(self.calls).arg(wanted);
            call.arg(self.last_lease.elapsed().as_millis() as u64).arg(if is_repeat {
                0
            } else {
                self.version
            });
            call.arg(is_hungry).arg(is_repeat).arg(membership.is_waiting).arg(wants_news);
            call.arg(&membership.items_key).arg(&membership.start_key);
            call.arg(milliseconds(membership.first_pace.delay)).arg(membership.first_pace.jitter);
            store::push_all(&mut call, &batch.steps);
            if is_repeat {
                let view = self.shared.view.lock();
                call.arg("holding").arg(view.held.len());
                view.held.values().for_each(|held| _ = call.arg(held.id.as_str()).arg(held.token));
            }
            EXCHANGE.run(&call, connection)
        })?;
        self.last_news = if wants_news { Some(self.last_call) } else { self.last_news };
        self.take_in(answer, batch, was_away)
    }

    fn take_in(&mut self, answer: Answer, batch: &mut Batch, was_away: bool) -> Result<()> {
        let (outcomes, leases, changes, stats, pushed, figures) = answer;
        let (has_more, is_drained, was_absent, wait, queued, version, round) = figures;
        let Some(membership) = &mut self.membership else { return Ok(()) };
        if outcomes.contains('g') {
            return Err(Error::Failed(format!(
                "{} lost some start requests in a restart; the same command resumes it",
                self.store.name
            )));
        }
        if was_absent {
            tracing::warn!("this worker was silent for too long, and its requests went to others");
        }
        let is_new_round = std::mem::replace(&mut membership.round, round) != round;
        // A Redis that was restarted may have lost its last second, and with it marks that we took for sure.
        if was_away || was_absent || is_new_round {
            self.shared.seen.clear();
            self.shared.generation.fetch_add(1, Ordering::SeqCst);
            self.paces.iter().for_each(|(host, pace)| push_pace(&mut self.follow_up, host, *pace));
        }
        for (marks, _) in batch.marks.drain(..).zip(outcomes.chars()).filter(|(_, outcome)| *outcome == 'y') {
            marks.into_iter().for_each(|mark| self.shared.seen.insert(mark));
        }
        self.version = version;
        for (key, value) in changes {
            let (space, key) = key.split_once('\0').unwrap_or_default();
            self.watchers
                .iter()
                .filter(|(watched, _)| watched == space)
                .for_each(|(_, watcher)| watcher(key, value.as_deref()));
        }
        for entry in pushed {
            let request = pushed::request_of(&entry, &membership.spider);
            self.follow_up.arg("pushed").arg(&entry).arg(request.is_ok());
            match request {
                Ok(request) => store::push_request(&mut self.follow_up, &request, Some(request.identity()))?,
                Err(cause) => {
                    tracing::warn!("dropped an entry of {}: {}", membership.start_key, printable(&cause))
                }
            }
        }

        let now = Instant::now();
        let mut view = self.shared.view.lock();
        for entry in leases {
            let (id, request) = entry.split_at_checked(ID_LENGTH).unwrap_or_default();
            let request = stored::decode(request)?;
            (self.tickets, self.last_lease) = (self.tickets + 1, now);
            let held = Held {
                id: Name::from_utf8_lossy(id),
                token: self.calls,
                identity: own_mark(&request),
                claimed: None,
            };
            view.held.insert(Ticket(self.tickets), held);
            view.ready.push_back((request, Ticket(self.tickets), now));
        }
        store::update(&mut view.stats, stats);
        view.quiet_until = (!has_more).then(|| now + POLL_INTERVAL.min(Duration::from_millis(wait)));
        (view.is_drained, view.queued) = (is_drained && !membership.is_waiting, queued);
        Ok(())
    }
}

fn milliseconds(length: Duration) -> f64 {
    length.as_secs_f64() * 1000.0
}

fn push_pace(steps: &mut Cmd, host: &str, pace: Pace) {
    steps.arg("pace").arg(host).arg(pace.concurrency).arg(milliseconds(pace.delay)).arg(pace.jitter);
}
