//! The command line: one file per command.

mod build;
mod check;
mod crawl;
mod demo;
mod job;
mod log;
mod manual;
mod new;
mod page;
mod parse;
mod plugins;
mod progress;
mod secrets;
mod select;
mod setup_flags;
mod summary;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::runtime::Builder;

use crate::error::Explain;
use crate::model::printable_lines;
use crate::{Error, Result};

/// A thread that has work looks at its sockets after this many tasks. With tokio's 61, new responses come in while
/// the last ones are between stages, and the workers fall out of step.
const TASKS_PER_POLL: u32 = 4096;

/// A fast web crawler whose spiders and middlewares are sandboxed WebAssembly components.
#[derive(Parser)]
#[command(name = "crawlbox", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Crawl URLs with the stock spider, or run a spider of your own
    Crawl(Box<crawl::Flags>),
    /// List everything that would stop a spider from running, and fetch nothing
    Check(check::Flags),
    /// Serve a generated shop on loopback and crawl it with an example spider
    Demo(demo::Flags),
    /// Show a job's progress and failures, or give it more work
    Job(job::Flags),
    /// Show what is loaded, from where, in which order and with which grants
    Plugins(plugins::Flags),
    /// Start a plugin project in Rust, Python, JavaScript, Go or C
    New(new::Flags),
    /// Build a plugin project into a .wasm file
    Build(build::Flags),
    /// Try CSS and XPath selectors on a URL or a saved page
    Select(select::Flags),
    /// Run one callback of a spider on one page, and show its items and requests
    Parse(parse::Flags),
    /// Print the completion script for a shell
    Completions(manual::CompletionFlags),
    /// Print the man page
    Man,
}

impl Command {
    async fn run(self) -> Result<u8> {
        match self {
            Self::Crawl(flags) => crawl::run(*flags).await,
            Self::Check(flags) => check::run(flags).await,
            Self::Demo(flags) => demo::run(flags).await,
            Self::Job(flags) => job::run(flags),
            Self::Plugins(flags) => plugins::run(flags).await,
            Self::New(flags) => new::run(flags),
            Self::Build(flags) => build::run(flags),
            Self::Select(flags) => select::run(flags).await,
            Self::Parse(flags) => parse::run(flags).await,
            Self::Completions(flags) => manual::completions(flags, Cli::command()),
            Self::Man => manual::man(Cli::command()),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::isolate_compiling();
    let Cli { command } = Cli::parse();
    allow_many_sockets();
    let runtime = Builder::new_multi_thread().event_interval(TASKS_PER_POLL).enable_all().build();
    let ended = runtime.or_failed(|| "starting the threads".into()).and_then(|runtime| {
        let ended = runtime.block_on(command.run());
        // A name lookup that hangs cannot be cancelled, and must not keep the process.
        runtime.shutdown_background();
        ended
    });
    ExitCode::from(ended.unwrap_or_else(|error| {
        if !matches!(error, Error::ReaderLeft) {
            log::say(&format!("error: {}", printable_lines(&error.to_string())));
        }
        error.exit_code()
    }))
}

/// The usual soft limit of 1,024 files is too low for a crawl of many hosts, whose idle connections stay open.
fn allow_many_sockets() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

/// Writes a command's result to stdout. A reader that has left is no fault.
fn print(text: &str) -> Result<()> {
    match std::io::Write::write_all(&mut std::io::stdout().lock(), text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Error::ReaderLeft),
        written => written.or_failed(|| "writing to stdout".into()),
    }
}
