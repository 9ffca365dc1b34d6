//! The log on stderr.

use std::fmt::{Debug, Write as _};
use std::io::Write as _;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::{Value, json};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use super::progress;
use crate::config::Settings;
use crate::config::table::output;
use crate::model::{printable, secrets};

static IS_JSON: AtomicBool = AtomicBool::new(false);

/// Starts the log at the level and in the format that the settings name.
pub fn start(settings: &Settings) {
    IS_JSON.store(settings.get(&output::LOG_FORMAT) == "json", Relaxed);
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

pub fn is_json() -> bool {
    IS_JSON.load(Relaxed)
}

/// Writes text to stderr whatever the log's level, above the live display. Nothing in it can act on the terminal.
pub fn say(text: &str) {
    match text.strip_prefix("error: ") {
        Some(cause) if is_json() => write_json("error", cause, Value::Null),
        _ => say_with(text, Value::Null),
    }
}

/// Like [`say`], with the members of an object as further fields in a JSON log.
pub fn say_with(text: &str, fields: Value) {
    if is_json() { write_json("info", text, fields) } else { write(&secrets::masked(text)) }
}

fn write_json(level: &str, message: &str, fields: Value) {
    let mut entry =
        json!({"time": format!("{:.3}", jiff::Timestamp::now()), "level": level, "message": message});
    if let (Value::Object(entry), Value::Object(fields)) = (&mut entry, fields) {
        entry.extend(fields);
    }
    make_showable(&mut entry);
    write(&entry.to_string());
}

/// Masks secrets and escapes control characters in each text of a value, so that the whole stays valid JSON.
pub fn make_showable(value: &mut Value) {
    match value {
        Value::String(text) => {
            *text = secrets::masked(text).lines().map(printable).collect::<Vec<_>>().join("\n")
        }
        Value::Array(entries) => entries.iter_mut().for_each(make_showable),
        Value::Object(entries) => entries.values_mut().for_each(make_showable),
        _ => {}
    }
}

fn write(text: &str) {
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
            "plugin" => write!(self.plugin, "{value:?}"),
            _ => write!(self.message, "{value:?}"),
        };
    }
}

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut fields = Fields::default();
        event.record(&mut fields);
        let Fields { plugin, message } = fields;
        let level = match *event.metadata().level() {
            Level::ERROR => "error",
            Level::WARN => "warning",
            Level::INFO => "info",
            _ => "debug",
        };
        if is_json() {
            return write_json(
                level,
                &message,
                if plugin.is_empty() { Value::Null } else { json!({"plugin": plugin}) },
            );
        }
        let level = if level == "info" { String::new() } else { format!("{level}: ") };
        let plugin = if plugin.is_empty() { plugin } else { format!("[{plugin}] ") };
        say(&format!("{level}{plugin}{message}"));
    }
}
