//! The real binary, run in a scratch folder.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use tempfile::TempDir;

use super::eventually;

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The built file of a Rust guest in `tests/guests`, `examples/rust` or `plugins`.
pub fn guest(name: &str) -> String {
    let path = project(&format!("target/wasm32-unknown-unknown/plugin/{}.wasm", name.replace('-', "_")));
    assert!(path.exists(), "the guest {name} is not built; run scripts/build-plugins");
    path.to_str().unwrap().into()
}

/// The current folder of some runs.
pub struct Scratch {
    folder: TempDir,
    runs: AtomicUsize,
}

impl Scratch {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), runs: 0.into() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Drops a guest into `./plugins` under a name.
    pub fn plugin(&self, name: &str, guest_name: &str) -> &Self {
        self.write(&format!("plugins/{name}.wasm"), std::fs::read(guest(guest_name)).unwrap())
    }

    /// The program with these arguments, with none of the developer's proxies.
    pub fn command<T: AsRef<str>>(&self, arguments: &[T]) -> Command {
        self.wrapped(&[], arguments)
    }

    /// The program, started by a shell that has first run these commands.
    pub fn in_shell<T: AsRef<str>>(&self, commands: &str, arguments: &[T]) -> Command {
        self.wrapped(&["sh", "-c", &format!("{commands}; exec \"$@\""), "-"], arguments)
    }

    /// The program, started by another whose words come first.
    pub fn wrapped<T: AsRef<str>>(&self, wrapper: &[&str], arguments: &[T]) -> Command {
        let words = [wrapper, &[env!("CARGO_BIN_EXE_crawlbox")]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).args(arguments.iter().map(AsRef::as_ref));
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy"] {
            command.env_remove(name).env_remove(name.to_uppercase());
        }
        command.env("CRAWLBOX_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    /// Starts a command with its output going to files.
    pub fn spawn(&self, mut command: Command) -> Running {
        let run = self.runs.fetch_add(1, Ordering::Relaxed);
        let (stdout, stderr) = (self.path(&format!(".{run}.out")), self.path(&format!(".{run}.err")));
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Running { child: command.spawn().unwrap(), stdout, stderr }
    }

    pub fn start<T: AsRef<str>>(&self, arguments: &[T]) -> Running {
        self.spawn(self.command(arguments))
    }

    pub fn run<T: AsRef<str>>(&self, arguments: &[T]) -> Run {
        self.start(arguments).wait()
    }

    pub fn crawl<T: AsRef<str>>(&self, arguments: &[T]) -> Run {
        self.run(&["crawl"].into_iter().chain(arguments.iter().map(AsRef::as_ref)).collect::<Vec<_>>())
    }
}

/// `crawlbox crawl` in an empty folder.
pub fn crawl<T: AsRef<str>>(arguments: &[T]) -> Run {
    Scratch::new().crawl(arguments)
}

/// A process that is killed when the test ends.
pub struct Running {
    pub child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Running {
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.stderr).unwrap()).into()
    }

    pub fn wait(mut self) -> Run {
        eventually("the program has ended", || self.child.try_wait().unwrap().is_some());
        let code = self.child.wait().unwrap().code().unwrap_or(-1);
        Run { code, stdout: std::fs::read_to_string(&self.stdout).unwrap(), stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.stderr);
        self
    }

    /// Asserts that stderr has this text.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    pub fn items(&self) -> Vec<Value> {
        json_lines(&self.stdout)
    }

    /// The paths of the items' URLs, sorted.
    pub fn paths(&self) -> Vec<String> {
        let mut paths: Vec<_> = self.items().iter().map(path_of).collect();
        paths.sort();
        paths
    }

    /// The first item whose URL has this path.
    #[track_caller]
    pub fn item(&self, path: &str) -> Value {
        let item = self.items().into_iter().find(|item| path_of(item) == path);
        item.unwrap_or_else(|| panic!("no item for {path} in:\n{}{}", self.stdout, self.stderr))
    }
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The path and query of an item's URL.
pub fn path_of(item: &Value) -> String {
    url::Url::parse(item["url"].as_str().unwrap()).unwrap()[url::Position::BeforePath..].into()
}
