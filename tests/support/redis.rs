//! A real Redis server of the test's own.

use std::ffi::OsString;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Running, Scratch, eventually};

pub struct Redis {
    pub address: SocketAddr,
    program: OsString,
    options: Vec<String>,
    running: Option<Running>,
    folder: Scratch,
}

impl Redis {
    pub fn new() -> Self {
        Self::with("")
    }

    /// In the options, `PORT` stands for the server's own.
    pub fn with(options: &str) -> Self {
        Self::of("redis-server".into(), options)
    }

    pub fn valkey() -> Self {
        let missing = "CRAWLBOX_TEST_VALKEY is not set; run scripts/test";
        Self::of(std::env::var_os("CRAWLBOX_TEST_VALKEY").expect(missing), "")
    }

    fn of(program: OsString, options: &str) -> Self {
        // An address of its own, so that no other test can take the port while it is down.
        static HOSTS: AtomicU32 = AtomicU32::new(Ipv4Addr::new(127, 0, 9, 1).to_bits());
        let host = Ipv4Addr::from_bits(HOSTS.fetch_add(1, Ordering::Relaxed));
        let address = TcpListener::bind((host, 0)).unwrap().local_addr().unwrap();
        let options = format!("--bind {host} --port PORT --dir . --protected-mode no {options}");
        let options = options.replace("PORT", &address.port().to_string());
        let options = options.split_whitespace().map(String::from).collect();
        let mut redis = Self { address, program, options, running: None, folder: Scratch::new() };
        redis.start();
        redis
    }

    pub fn start(&mut self) {
        let mut command = Command::new(&self.program);
        command.args(["--save", ""]).args(&self.options).current_dir(self.folder.path(""));
        self.running = Some(self.folder.spawn(command));
        eventually("Redis listens", || TcpStream::connect(self.address).is_ok());
    }

    pub fn kill(&mut self) {
        self.running = None;
    }

    pub fn url(&self) -> String {
        format!("redis://{}", self.address)
    }

    pub fn query<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection).unwrap()
    }
}
