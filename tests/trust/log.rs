//! What a plugin can do to the log and the terminal.

use super::hostile::*;

const ESCAPES: &str = "\x1b[2J\x1b]0;title\x07\u{9b}1m\u{202e}\r\nerror: forged";

#[test]
fn a_flood_is_cut_to_the_rate() {
    for act in ["flood", "print-for-ever"] {
        let trial = Trial::new("parse", act).limit("log-rate=10").limit("time=1");
        let run = trial.survived().says("[hostile] it logs more than 10 lines a second (limits.log-rate)");
        assert!(run.stderr.lines().count() < 100, "{}", run.stderr);
    }
}

#[test]
fn errors_count_against_the_rate() {
    let trial = Trial::new("item", "long-error").flags(&["spider", "-a", "on=parse", "-a", "act=many-items"]);
    trial.scratch.write("plugins/spider.wasm", hostile(Kind::Spider));
    let run = trial.survived().exits(3).says("limits.log-rate");
    assert_eq!(run.stderr.matches("error: plugin hostile failed").count(), 41);
    assert!(run.stderr.lines().count() < 41 * 2000 / 4);
}

#[test]
fn no_text_of_a_plugin_acts_on_the_terminal_or_passes_for_the_hosts() {
    let cases =
        [("parse", "say"), ("parse", "print"), ("parse", "error"), ("parse", "panic"), ("open", "error")];
    for (hook, act) in cases {
        let run = Trial::new(hook, act).own("aim", ESCAPES).run().says(r"\u{1b}[2J");
        let is_active = |c: char| c.is_control() && c != '\n';
        assert!(!run.stderr.contains(|c| is_active(c) || c == '\u{202e}'), "{act}: {:?}", run.stderr);
        assert!(!run.stdout.contains(is_active), "{act}: {:?}", run.stdout);
        assert!(!run.stderr.lines().any(|line| line.starts_with("error: forged")), "{act}: {}", run.stderr);
    }
}

#[test]
fn the_plugin_that_stops_a_crawl_is_named() {
    Trial::new("parse", "say")
        .own("aim", "enough")
        .run()
        .exits(0)
        .says("[hostile] it stops the crawl: enough");
}
