//! The log on stderr.

use std::fmt::{Debug, Write as _};
use std::io::Write as _;

use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::progress;
use crate::config::Settings;
use crate::config::table::output;
use crate::model::printable;

/// Starts the log at the level that the settings name.
pub fn start(settings: &Settings) {
    let level = match settings.get(&output::LOG_LEVEL).as_str() {
        "debug" => Level::DEBUG,
        "info" => Level::INFO,
        "warning" => Level::WARN,
        _ => Level::ERROR,
    };
    let log = tracing_subscriber::registry().with(Targets::new().with_target("crawlbox", level)).with(Lines);
    // A program that embeds the command line may have a log already.
    let _ = tracing::subscriber::set_global_default(log);
}

/// Writes text to stderr, above the progress line. Nothing in it can act on the terminal.
pub fn say(text: &str) {
    let lines: String = text.lines().map(|line| printable(line) + "\n").collect();
    // With stderr gone there is nobody left to tell.
    let _ = progress::aside(|| std::io::stderr().write_all(lines.as_bytes()));
}

struct Lines;

#[derive(Default)]
struct Fields {
    plugin: String,
    message: String,
}

impl Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        let _ = match field.name() {
            "plugin" => write!(self.plugin, "[{value:?}] "),
            _ => write!(self.message, "{value:?}"),
        };
    }
}

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let level = match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            _ => "debug: ",
        };
        say(&format!("{level}{}{}", fields.plugin, fields.message));
    }
}
