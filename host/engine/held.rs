//! The cap on the bytes of all responses that are held at once.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::config::Settings;
use crate::config::table::network;
use crate::model::Response;

/// Each body may have this much uncounted, so that ordinary pages touch no lock and never wait for large ones.
const UNCOUNTED: usize = 256 << 10;

#[derive(Default)]
struct Ledger {
    cap: usize,
    held: usize,
    /// The numbers of the reservations that hold or want bytes. The lowest may always grow, so one always ends.
    holders: BTreeSet<u64>,
    issued: u64,
}

#[derive(Default)]
struct Pool {
    ledger: Mutex<Ledger>,
    freed: Notify,
}

/// The bytes of the crawl's responses, and apart from them those of the host's own, which the crawl's wait for.
#[derive(Default)]
pub struct HeldBytes([Arc<Pool>; 2]);

impl HeldBytes {
    pub(super) fn configure(&self, settings: &Settings) {
        for pool in &self.0 {
            pool.ledger.lock().cap = settings.get(&network::MAX_HELD);
        }
    }

    /// An empty reservation for one body.
    pub fn reservation(&self, is_hosts: bool) -> Reservation {
        Reservation { pool: self.0[usize::from(is_hosts)].clone(), number: None, size: 0 }
    }

    /// The reservation that a response has, taken from it in order to grow it, or else an empty one.
    pub fn reservation_of(&self, response: &mut Response, is_hosts: bool) -> Reservation {
        let held = response.reservation.take().and_then(|held| held.downcast::<Mutex<Reservation>>().ok());
        let empty = self.reservation(is_hosts);
        match held {
            Some(held) => std::mem::replace(&mut held.lock(), empty),
            None => empty,
        }
    }
}

/// A claim on bytes. It ends when it is dropped.
pub struct Reservation {
    pool: Arc<Pool>,
    number: Option<u64>,
    size: usize,
}

impl Reservation {
    /// Makes it cover a body of this size, if that needs no waiting.
    pub fn try_grow(&mut self, size: usize) -> bool {
        let more = size.saturating_sub(UNCOUNTED).saturating_sub(self.size);
        if more == 0 {
            return true;
        }
        let mut ledger = self.pool.ledger.lock();
        let number = *self.number.get_or_insert_with(|| {
            ledger.issued += 1;
            let number = ledger.issued;
            ledger.holders.insert(number);
            number
        });
        let fits = ledger.held + more <= ledger.cap || ledger.holders.first() == Some(&number);
        if fits {
            ledger.held += more;
            self.size += more;
        }
        fits
    }

    /// Waits until it covers a body of this size.
    pub async fn grow(&mut self, size: usize) {
        let pool = self.pool.clone();
        loop {
            let freed = pool.freed.notified();
            if self.try_grow(size) {
                return;
            }
            freed.await;
        }
    }

    /// Makes it last as long as a response.
    pub fn attach_to(self, response: &mut Response) {
        if self.number.is_some() {
            response.reservation = Some(Arc::new(Mutex::new(self)));
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if let Some(number) = self.number {
            let mut ledger = self.pool.ledger.lock();
            ledger.held -= self.size;
            ledger.holders.remove(&number);
            self.pool.freed.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_cap_only_the_oldest_grows() {
        let held = HeldBytes::default();
        held.configure(Settings::default().set("downloader.max-held", "2MiB").unwrap());
        let [mut old, mut young, mut small, mut hosts] =
            [false, false, false, true].map(|own| held.reservation(own));
        assert!(old.try_grow(1 << 20) && young.try_grow(1 << 20));
        assert!(!young.try_grow(3 << 20));
        assert!(old.try_grow(9 << 20) && small.try_grow(UNCOUNTED) && hosts.try_grow(9 << 20));
        drop(old);
        assert!(young.try_grow(9 << 20));
    }
}
