//! Plugins that take too long.

use super::hostile::*;
use crate::support::*;

const ENDLESS_XPATH: &str = "//*[count(//*[count(//*[count(//*) = 0]) = 0]) = 0]";

fn hurried(trial: Trial) -> Trial {
    trial.limit("time=1")
}

#[test]
fn an_endless_loop_costs_only_its_request() {
    for hook in ["parse", "response", "item"] {
        hurried(Trial::new(hook, "spin")).stopped_by("limits.time");
    }
}

#[test]
fn an_endless_loop_before_the_crawl_stops_the_start() {
    for (trial, hook) in [(Trial::of(Kind::Looping), "describe"), (Trial::new("open", "spin"), "open")] {
        let trial = hurried(trial);
        trial.run().exits(2).says(&format!("hostile.wasm failed in {hook}")).says("limits.time");
        assert!(trial.site.hits().is_empty());
    }
}

#[test]
fn an_endless_loop_in_start_or_close_does_not_keep_the_crawl_open() {
    hurried(Trial::new("start", "spin")).run().exits(3).says("hostile failed in start").says("limits.time");
    hurried(Trial::new("close", "spin"))
        .survived()
        .exits(3)
        .says("hostile failed in close")
        .says("limits.time");
}

#[test]
fn sleep_and_the_hosts_work_count_as_the_calls_time() {
    for act in ["sleep", "call-in-a-row", "search-links"] {
        hurried(Trial::new("parse", act)).stopped_by("limits.time");
    }
}

#[test]
fn costly_selectors_are_stopped() {
    let selecting = |query| Trial::new("parse", "select").own("aim", query);
    for query in [ENDLESS_XPATH, "p:has(~ p:has(~ p:has(~ p:has(~ b))))"] {
        hurried(selecting(query)).stopped_by("limits.time");
    }
    selecting("(re:replace(/, '', 'g', /))").stopped_by("limits.memory");
    selecting("(re:test(/, '([a-z ]{1,100}){1,200}x'))").stopped_by("invalid selector");
}

#[test]
fn regular_expressions_that_could_not_be_stopped_are_refused() {
    Trial::new("parse", "many-classes").stopped_by("classes in all");
    Trial::new("parse", "many-parts").stopped_by("parts in all");
}

#[test]
fn a_slow_call_holds_up_no_download_and_no_other_plugin() {
    for act in ["spin", "sleep", "select", "call-in-a-row", "search-links"] {
        let trial = Trial::new("response", act).own("aim", ENDLESS_XPATH).limit("time=600");
        let (begun, wait) = std::sync::mpsc::channel::<()>();
        let wait = std::sync::Mutex::new(wait);
        trial.site.handle("/a", move |_| {
            let _ = wait.lock().unwrap().recv();
            page("a", ["/c"])
        });
        let mut command = trial.command();
        command.env("TOKIO_WORKER_THREADS", "1");
        let running = trial.scratch.spawn(command);
        eventually("the call has begun", || running.stderr().contains("begins"));
        drop(begun);
        eventually("the last page is fetched", || !trial.site.asked("/d").is_empty());
        assert!(!running.stderr().contains("failed"), "{act}: {}", running.stderr());
    }
}

#[test]
fn the_time_budget_ends_a_call_that_is_within_its_own_limit() {
    let trial = Trial::new("response", "spin").limit("time=600").set("budget.time=1");
    trial.run().exits(0).says("budget.time");
}
