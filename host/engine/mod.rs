//! The crawl loop. It knows the frontier, the spider and the network only by their traits.

mod budget;
mod context;
mod control;
mod fetch;
mod health;
mod held;
mod hosts;
mod outage;
mod pace;
mod plugins;
mod reading;
mod reasons;
mod slots;
mod stages;
mod start;
mod state;
mod summary;
mod worker;

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use arc_swap::ArcSwap;
use tokio::task::JoinSet;

use crate::config::table::crawl;
use crate::feed::Feed;
use crate::frontier::{Closing, Plan, Ticket, counter};
use crate::middleware::{Chains, Download, Loaded, Spider, Visit};
use crate::{Error, Result};
use budget::Budgets;
pub use context::{Context, Scope, SpiderFacts};
pub use control::{Control, Ending};
pub use held::{HeldBytes, Reservation};
pub use hosts::Hosts;
pub use reading::{TreeHabit, off_the_runtime};
pub use reasons::{Reason, Reasons};
pub use slots::Slots;
pub use stages::next_stage;
pub use state::State;
pub use summary::Summary;

/// A crawl that is ready to run.
pub struct Engine {
    /// What all parts share.
    pub context: Arc<Context>,
    /// The chains for the requests that start from now on.
    pub chains: ArcSwap<Chains>,
    spider: Arc<dyn Spider>,
    network: Arc<dyn Download>,
    budgets: Budgets,
    /// Plugins that were replaced, and that requests in flight may still use.
    retired: parking_lot::Mutex<Vec<Arc<Loaded>>>,
    /// Of the workers that have nothing to do, only the one that holds this watches the frontier.
    lookout: tokio::sync::Mutex<()>,
}

impl Engine {
    /// Puts the parts together.
    pub fn new(
        context: Arc<Context>,
        spider: Arc<dyn Spider>,
        chains: Chains,
        network: Arc<dyn Download>,
    ) -> Arc<Self> {
        let budgets = Budgets::new(&context.settings());
        let chains = ArcSwap::from_pointee(chains);
        let engine = Arc::new(Self {
            context,
            chains,
            spider,
            network,
            budgets,
            retired: Default::default(),
            lookout: Default::default(),
        });
        engine.context.engine.get_or_init(|| Arc::downgrade(&engine));
        engine
    }

    /// Crawls until nothing is left or something stops it. `opening` holds what plugins did in `open`.
    /// `companion` runs beside the workers, and must end when the crawl does.
    pub async fn run(
        self: Arc<Self>,
        feeds: Vec<Feed>,
        mut opening: Visit,
        companion: impl Future<Output = Result<()>> + Send + 'static,
    ) -> Result<Summary> {
        let (started_at, started) = (SystemTime::now(), Instant::now());
        let Context { frontier, control, hosts, slots, .. } = &*self.context;
        let settings = self.context.settings();
        frontier
            .begin(Plan { order: settings.get(&crawl::ORDER), first_pace: hosts.first_pace(), feeds })
            .await?;
        let before = frontier.totals();
        if let Err(error) = self.commit(None, &mut opening).await {
            control.fail(error);
        }

        let mut tasks = JoinSet::new();
        tasks.spawn(self.clone().pull_start());
        tasks.spawn(companion);
        let concurrency = settings.get(&crawl::CONCURRENCY);
        for _ in 0..slots.open(concurrency) {
            tasks.spawn(self.clone().work_when_called());
        }
        for _ in 0..concurrency {
            tasks.spawn(self.clone().work());
        }
        let all_ended = async {
            while let Some(ended) = tasks.join_next().await {
                if let Err(error) =
                    ended.unwrap_or_else(|panic| Err(Error::Failed(format!("a bug in crawlbox: {panic}"))))
                {
                    control.fail(error);
                }
            }
        };
        tokio::select! {
            () = all_ended => {}
            () = control.aborted() => {}
            never = self.budgets.watch_time(control) => match never {},
        }
        tasks.shutdown().await;

        let ending = self.close().await;
        Ok(Summary::new(&self.context, ending, started_at, started.elapsed(), before))
    }

    async fn close(&self) -> Ending {
        let Context { frontier, control, .. } = &*self.context;
        let stats = frontier.stats();
        if control.ending() == Some(Ending::Finished)
            && stats.count(counter::DEQUEUED) > 0
            && stats.count(counter::PAGES) == 0
        {
            control.fail(Error::Failed("nothing could be fetched".into()));
        }
        let ending = || control.ending().unwrap_or(Ending::Finished);
        if let Err(error) = self.close_retired_if(|_| true).await {
            control.fail(error);
        }
        for plugin in &self.chains.load_full().plugins {
            if let Err(error) = self.close_plugin(plugin, ending().reason()).await {
                control.fail(error);
            }
        }
        let closing = match ending() {
            Ending::Finished => Closing::Finished,
            Ending::Failed(_) => Closing::Failed,
            _ => Closing::Stopped,
        };
        if let Err(error) = frontier.close(closing).await {
            control.fail(error);
        }
        ending()
    }

    /// Commits what has come of a visit, and leaves it empty.
    pub async fn commit(&self, ticket: Option<Ticket>, visit: &mut Visit) -> Result<()> {
        // After a failure a visit may be incomplete through no fault of its request, which a job must then keep.
        if self.context.control.has_failed() {
            return Ok(());
        }
        self.budgets.charge(&visit.commit.counts, &self.context.control);
        let totals = self.context.state.commit(ticket, &mut visit.commit).await?;
        visit.commit.clear();
        visit.charges.clear();
        self.budgets.check_totals(totals, &self.context.control);
        Ok(())
    }
}
