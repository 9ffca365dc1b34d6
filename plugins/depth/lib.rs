//! Counts how many links lead to each request, limits that, and can turn it into priority.

use crawlbox_sdk::prelude::*;

#[derive(Deserialize)]
struct Depth {
    limit: i64,
    priority: i32,
    verbose_stats: bool,
}

impl Plugin for Depth {
    const STATELESS: bool = true;
}

impl Depth {
    fn record(&self, depth: i64, requests: usize) {
        crawl::count_max("request_depth_max", depth);
        if self.verbose_stats {
            crawl::count(&format!("request_depth_count/{depth}"), requests as i64);
        }
    }
}

impl SpiderMiddleware for Depth {
    fn part(&self) -> Part {
        Part::at(900).hooks(Hooks::PROCESS_START_REQUESTS | Hooks::PROCESS_SPIDER_OUTPUT).only_requests()
    }

    fn process_start_requests(&mut self, requests: &mut Vec<Request>) -> Result {
        for request in requests.iter().filter(|request| request.meta::<i64>("depth").is_none()) {
            request.set_meta("depth", 0)?;
        }
        self.record(0, requests.len());
        Ok(())
    }

    fn process_spider_output(
        &mut self,
        origin: &Request,
        _: Option<&Response>,
        output: &mut Output,
    ) -> Result {
        let depth = origin.meta::<i64>("depth").unwrap_or(0).saturating_add(1);
        if self.limit > 0 && depth > self.limit {
            output.requests.clear();
            return Ok(());
        }
        let fall = i32::try_from(depth).unwrap_or(i32::MAX).saturating_mul(self.priority);
        for request in &output.requests {
            request.set_meta("depth", depth)?;
            if fall != 0 {
                request.set_priority(request.priority().saturating_sub(fall));
            }
        }
        self.record(depth, output.requests.len());
        Ok(())
    }
}

plugin!(Depth: SpiderMiddleware);
