//! Compiles a stranger's file in a child process, since only a process can be held to a time and a size.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use wasmtime::Engine;
use wasmtime::component::Component;

use super::limits::size;
use super::{runtime, vetting};
use crate::config::Settings;
use crate::config::table::limits;

/// The only argument of the child.
const CHILD_FLAG: &str = "--compile-plugin-from-stdin";
/// The child's exit codes. With the first, its output is the fault.
const INVALID: i32 = 65;
const OUT_OF_TIME: i32 = 66;
/// Each thread adds to the memory that an honest file needs.
const MAX_THREADS: usize = 8;

static CAN_START_CHILD: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub struct CompileLimits {
    seconds: u64,
    memory: u64,
}

impl CompileLimits {
    pub fn new(settings: &Settings, plugin: &str) -> Self {
        let seconds = (settings.limit(plugin, &limits::COMPILE_TIME).0.ceil() as u64).max(1);
        Self { seconds, memory: settings.limit(plugin, &limits::COMPILE_MEMORY) }
    }
}

/// Lets plugin files be compiled in a child process, under `limits.compile-time` and `limits.compile-memory`.
///
/// Call it first in `main`. The child is this same program, and in the child this never returns. A program
/// that does not call it compiles in its own process, with no bound, and gets a warning.
pub fn isolate_compiling() {
    if std::env::args_os().skip(1).eq([CHILD_FLAG]) {
        std::process::exit(serve().unwrap_or(1));
    }
    CAN_START_CHILD.store(true, Relaxed);
}

/// Gives the component, or a fault that continues a sentence about the file.
pub fn compile(engine: &Engine, bytes: &[u8], limits: CompileLimits) -> Result<Component, String> {
    if !CAN_START_CHILD.load(Relaxed) {
        tracing::warn!(
            "a plugin is compiled with no limits; call crawlbox::isolate_compiling() first in main"
        );
        return Component::from_binary(engine, bytes).map_err(|cause| vetting::invalid(&cause));
    }
    let (status, output) =
        run_child(bytes, limits).map_err(|cause| format!("could not be handed to the compiler: {cause}"))?;
    match status.code() {
        // SAFETY: this is what `precompile_component` gave in a copy of this program, through a private pipe.
        Some(0) => {
            unsafe { Component::deserialize(engine, output) }.map_err(|cause| vetting::invalid(&cause))
        }
        Some(INVALID) => Err(String::from_utf8_lossy(&output).into()),
        _ if ran_out_of_time(status) => Err(format!(
            "takes more than {} s to compile; raise limits.compile-time if you trust it",
            limits.seconds
        )),
        _ => Err(format!(
            "could not be compiled in {} of memory ({status}); raise limits.compile-memory if you trust it",
            size(limits.memory as usize)
        )),
    }
}

fn run_child(bytes: &[u8], limits: CompileLimits) -> std::io::Result<(ExitStatus, Vec<u8>)> {
    // A folder of many files must not multiply the limit on memory.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    // On Linux this still is the running program after an upgrade has replaced its file.
    let running = PathBuf::from("/proc/self/exe");
    let mut command = Command::new(if running.exists() { running } else { std::env::current_exe()? });
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    command.arg(CHILD_FLAG).env("RAYON_NUM_THREADS", threads.to_string());
    // The limit counts what the allocator reserves, which is 1 GiB at a time by default.
    command.env("MIMALLOC_ARENA_RESERVE", "32MiB");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut input = child.stdin.take().expect("it is piped");
    let header = [limits.seconds, limits.memory, bytes.len() as u64].map(u64::to_le_bytes);
    // A child that has died of a limit says so by its status.
    let _ = input.write_all(header.as_flattened()).and_then(|()| input.write_all(bytes));
    child.wait_with_output().map(|ended| (ended.status, ended.stdout))
}

/// The child's whole life. Gives its exit code.
fn serve() -> wasmtime::Result<i32> {
    let mut header = [[0; 8]; 3];
    std::io::stdin().read_exact(header.as_flattened_mut())?;
    let [seconds, memory, length] = header.map(u64::from_le_bytes);
    confine(CompileLimits { seconds, memory })?;
    let mut bytes = Vec::new();
    std::io::stdin().take(length).read_to_end(&mut bytes)?;
    std::thread::spawn(|| {
        // The parent keeps the pipe open for as long as it lives.
        let _ = std::io::stdin().read(&mut [0]);
        std::process::exit(1)
    });
    let (code, output) = match runtime::new_engine()?.precompile_component(&bytes) {
        Ok(compiled) => (0, compiled),
        Err(cause) => (INVALID, vetting::invalid(&cause).into_bytes()),
    };
    let mut stdout = std::io::stdout();
    stdout.write_all(&output)?;
    stdout.flush()?;
    Ok(code)
}

/// The time is that of the processors, so that a busy machine does not refuse an honest file.
#[cfg(unix)]
fn confine(limits: CompileLimits) -> std::io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    for (resource, most) in
        [(Resource::Core, 0), (Resource::Cpu, limits.seconds), (Resource::Data, limits.memory)]
    {
        let Rlimit { current, maximum } = getrlimit(resource);
        setrlimit(resource, Rlimit { current: Some(most.min(current.unwrap_or(u64::MAX))), maximum })?;
    }
    // For a system that ignores the limit, or a parent that left its signal blocked.
    exit_after(limits.seconds.saturating_mul(20));
    Ok(())
}

#[cfg(not(unix))]
fn confine(limits: CompileLimits) -> std::io::Result<()> {
    exit_after(limits.seconds);
    Ok(())
}

fn exit_after(seconds: u64) {
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(seconds));
        std::process::exit(OUT_OF_TIME)
    });
}

fn ran_out_of_time(status: ExitStatus) -> bool {
    #[cfg(unix)]
    if std::os::unix::process::ExitStatusExt::signal(&status) == Some(rustix::process::Signal::XCPU.as_raw())
    {
        return true;
    }
    status.code() == Some(OUT_OF_TIME)
}
