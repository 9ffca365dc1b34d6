//! What a guest can ask of WASI. It makes sockets only to see whether it can, and connects none.

use crawlbox_sdk::info;

mod bindings {
    wit_bindgen::generate!({ path: "wasi.wit", world: "wasi", generate_all });
}

use bindings::wasi::cli::{environment, stdout};
use bindings::wasi::clocks::monotonic_clock::subscribe_duration;
use bindings::wasi::filesystem::preopens;
use bindings::wasi::random::random;
use bindings::wasi::sockets::network::IpAddressFamily::Ipv4;
use bindings::wasi::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};

pub fn look_around() {
    let folders: Vec<_> = preopens::get_directories().into_iter().map(|(_, name)| name).collect();
    let (variables, arguments) = (environment::get_environment(), environment::get_arguments());
    info!("variables {variables:?}, arguments {arguments:?}, cwd {:?}", environment::initial_cwd());
    info!("folders {folders:?}");
    info!(
        "tcp {}, udp {}, dns {}",
        tcp_create_socket::create_tcp_socket(Ipv4).is_ok(),
        udp_create_socket::create_udp_socket(Ipv4).is_ok(),
        ip_name_lookup::resolve_addresses(&instance_network::instance_network(), "localhost").is_ok(),
    );
}

pub fn sleep() {
    subscribe_duration(u64::MAX).block();
}

pub fn print(text: &str) {
    let _ = stdout::get_stdout().blocking_write_and_flush(text.as_bytes());
}

pub fn hoard() {
    loop {
        std::mem::forget(subscribe_duration(1));
    }
}

pub fn ask_for_random() {
    random::get_random_bytes(1 << 40);
}
