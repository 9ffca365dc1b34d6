//! A scripted HTTP/1.1 server that sends exactly the bytes that it is given.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

/// A request that the site got.
#[derive(Debug, Clone)]
pub struct Hit {
    pub method: String,
    pub path: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub at: Instant,
    /// How many requests for this path came before it.
    pub repeat: usize,
}

impl Hit {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(held, _)| held.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

type Handler = Arc<dyn Fn(&Hit) -> Vec<u8> + Send + Sync>;

#[derive(Default)]
struct Shared {
    routes: Mutex<HashMap<String, Handler>>,
    hits: Mutex<Vec<Hit>>,
    repeats: Mutex<HashMap<String, usize>>,
    active: AtomicUsize,
    most_active: AtomicUsize,
    is_closed: AtomicBool,
}

/// Answers 404 to whatever has no route. The connection is closed after an answer that is empty or says so.
pub struct Site {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

impl Site {
    pub fn new() -> Self {
        Self::on("127.0.0.1:0")
    }

    pub fn on(address: &str) -> Self {
        let listener = TcpListener::bind(address).unwrap();
        let site = Self { address: listener.local_addr().unwrap(), shared: Arc::default() };
        let shared = site.shared.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.is_closed.load(SeqCst)) {
                let shared = shared.clone();
                std::thread::spawn(move || while shared.answer(&stream).is_some() {});
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub fn route(&self, path: &str, answer: impl Into<Vec<u8>>) -> &Self {
        let answer = answer.into();
        self.handle(path, move |_| answer.clone())
    }

    /// The path `*` takes whatever has no route of its own, except robots.txt.
    pub fn handle(&self, path: &str, handler: impl Fn(&Hit) -> Vec<u8> + Send + Sync + 'static) -> &Self {
        self.shared.routes.lock().unwrap().insert(path.into(), Arc::new(handler));
        self
    }

    /// Serves pages `/0` to `/{pages - 1}` as a binary tree of links.
    pub fn tree(&self, pages: usize) -> &Self {
        self.handle("*", move |hit| tree_page(hit, pages))
    }

    pub fn hit_count(&self) -> usize {
        self.shared.hits.lock().unwrap().len()
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.shared.hits.lock().unwrap().clone()
    }

    pub fn asked(&self, path: &str) -> Vec<Hit> {
        self.hits().into_iter().filter(|hit| hit.path == path).collect()
    }

    /// The paths that were asked for, in order and without robots.txt.
    pub fn paths(&self) -> Vec<String> {
        self.hits().into_iter().map(|hit| hit.path).filter(|path| path != "/robots.txt").collect()
    }

    /// The most requests that were being handled at once.
    pub fn most_active(&self) -> usize {
        self.shared.most_active.load(SeqCst)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, SeqCst);
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn answer(&self, mut stream: &TcpStream) -> Option<()> {
        let mut reader = BufReader::new(stream);
        let mut read_line = || {
            let mut line = Vec::new();
            reader.read_until(b'\n', &mut line).ok()?;
            Some(String::from_utf8_lossy(&line).trim_end().to_owned()).filter(|line| !line.is_empty())
        };
        let first = read_line().filter(|_| !self.is_closed.load(SeqCst))?;
        let mut words = first.split(' ').map(String::from);
        let (method, path) = (words.next()?, words.next()?);
        let lines = std::iter::from_fn(read_line);
        let headers = lines
            .filter_map(|line| line.split_once(':').map(|(name, value)| (name.into(), value.trim().into())));
        let mut hit =
            Hit { method, path, headers: headers.collect(), body: Vec::new(), at: Instant::now(), repeat: 0 };
        hit.body = vec![0; hit.header("content-length").map_or_default(|length| length.parse().unwrap())];
        reader.read_exact(&mut hit.body).ok()?;
        hit.repeat = *self
            .repeats
            .lock()
            .unwrap()
            .entry(hit.path.clone())
            .and_modify(|count| *count += 1)
            .or_default();
        self.hits.lock().unwrap().push(hit.clone());

        let routes = self.routes.lock().unwrap();
        let handler =
            routes.get(&hit.path).or(routes.get("*").filter(|_| hit.path != "/robots.txt")).cloned();
        drop(routes);
        self.most_active.fetch_max(self.active.fetch_add(1, SeqCst) + 1, SeqCst);
        let mut answer = handler.map_or_else(|| reply(404, &[], "missing"), |handler| handler(&hit));
        self.active.fetch_sub(1, SeqCst);
        let head = answer.windows(4).position(|end| end == b"\r\n\r\n").map_or(answer.len(), |end| end + 4);
        if hit.method == "HEAD" {
            answer.truncate(head);
        }
        stream.write_all(&answer).ok()?;
        let closes = String::from_utf8_lossy(&answer[..head]).to_lowercase().contains("connection: close");
        (!answer.is_empty() && !closes).then_some(())
    }
}

/// A whole response. It is HTML in UTF-8 and has its right length, unless `headers` say otherwise.
pub fn reply(status: u16, headers: &[&str], body: impl AsRef<[u8]>) -> Vec<u8> {
    let body = body.as_ref();
    let defaults =
        ["Content-Type: text/html; charset=utf-8".to_owned(), format!("Content-Length: {}", body.len())];
    let name = |line: &str| line.split(':').next().unwrap().to_lowercase();
    let defaults =
        defaults.iter().map(String::as_str).filter(|line| headers.iter().all(|own| name(own) != name(line)));
    let lines: String = defaults.chain(headers.iter().copied()).map(|line| format!("{line}\r\n")).collect();
    [format!("HTTP/1.1 {status} Status\r\n{lines}\r\n").as_bytes(), body].concat()
}

pub fn html(body: impl AsRef<[u8]>) -> Vec<u8> {
    reply(200, &[], body)
}

pub fn page<T: std::fmt::Display>(title: &str, hrefs: impl IntoIterator<Item = T>) -> Vec<u8> {
    let links: String = hrefs.into_iter().map(|href| format!("<a href=\"{href}\">link</a>")).collect();
    html(format!("<!doctype html><title>{title}</title>{links}"))
}

/// One page of [`Site::tree`].
pub fn tree_page(hit: &Hit, pages: usize) -> Vec<u8> {
    let number: usize = hit.path[1..].parse().unwrap();
    let children = [2 * number + 1, 2 * number + 2].into_iter().filter(|child| *child < pages);
    page(&format!("page {number}"), children.map(|child| format!("/{child}")))
}

/// A page with no links.
pub fn leaf(title: &str) -> Vec<u8> {
    page(title, [""; 0])
}

pub fn redirect(status: u16, location: &str) -> Vec<u8> {
    reply(status, &[&format!("Location: {location}")], "")
}
