"""The sites that are crawled, served by nginx on loopback."""

import gzip
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import shop
from harness import WORK

MANUALS = {
    "PostgreSQL manual": Path("/usr/share/doc/postgresql-doc-15/html"),
    "Python manual": Path("/usr/share/doc/python3.11/html"),
    "Rust manual": Path("/usr/share/doc/rust-doc/html"),
}
CA = WORK / "tls/ca.pem"


def shop_folder(products: int = 20_000) -> Path:
    """The generated shop, written on first use."""
    root = WORK / f"shop-{products}"
    if not (root / "complete").exists():
        shop.write(root, products)
        (root / "complete").touch()
    return root


def gzipped(root: Path) -> Path:
    """A copy of a site with each page compressed beforehand, so that the server does not compete for the CPU."""
    copy = WORK / ("gzip" + str(root).replace("/", "-"))
    if not (copy / "complete").exists():
        for folder, _, names in os.walk(root):
            (copy / Path(folder).relative_to(root)).mkdir(parents=True, exist_ok=True)
            for path in (
                Path(folder, name) for name in names if name != "complete" and not name.endswith(".gz")
            ):
                twin = copy / path.relative_to(root)
                if not twin.is_symlink():
                    twin.symlink_to(path)
                if path.suffix == ".html":
                    Path(f"{twin}.gz").write_bytes(gzip.compress(path.read_bytes(), 6))
        (copy / "complete").touch()
    return copy


def make_certificates() -> None:
    CA.parent.mkdir(parents=True, exist_ok=True)
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30"
    leaf = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key"
    for command in [
        f"{new} -subj /CN=bench-ca -keyout ca.key -out ca.pem",
        f"{new} -subj /CN=bench {leaf} -keyout site.key -out site.pem",
    ]:
        subprocess.run(command.split(), cwd=CA.parent, check=True, capture_output=True)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_for(port: int) -> None:
    for _ in range(500):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    raise SystemExit(f"the server on port {port} did not start")


@dataclass
class Served:
    base: str
    server: subprocess.Popen[bytes]

    @property
    def start(self) -> str:
        return self.base + "index.html"


@contextmanager
def serve(root: Path, tls: bool = False, extra: str = "") -> Iterator[Served]:
    """Serves a folder: over HTTP/1.1, or over TLS with HTTP/2 and gzip. `extra` goes into nginx's server block."""
    port = free_port()
    listen = f"listen 127.0.0.1:{port} backlog=4096;"
    if tls:
        make_certificates()
        root = gzipped(root)
        listen = f"""listen 127.0.0.1:{port} ssl http2; gzip_static on; ssl_protocols TLSv1.2 TLSv1.3;
            ssl_certificate {CA.parent}/site.pem; ssl_certificate_key {CA.parent}/site.key;"""
    with tempfile.TemporaryDirectory() as folder:
        temporary = "".join(
            f"{kind}_temp_path {folder};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        )
        Path(folder, "nginx.conf").write_text(f"""daemon off; master_process off; user root; pid {folder}/pid;
            events {{ worker_connections 4096; }}
            http {{ include /etc/nginx/mime.types; access_log off; sendfile on; tcp_nopush on; {temporary}
                keepalive_requests 100000000; server {{ {listen} root {root}; {extra} }} }}""")
        with subprocess.Popen(["nginx", "-c", f"{folder}/nginx.conf", "-e", "/dev/null"]) as server:
            try:
                wait_for(port)
                yield Served(f"{'https' if tls else 'http'}://127.0.0.1:{port}/", server)
            finally:
                server.terminate()
