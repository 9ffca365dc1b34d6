//! Which addresses are public, after IANA's registries of special-purpose addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::model::is_within_domain;

const SPECIAL_V4: [([u8; 4], u32); 15] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    // Azure serves each machine's configuration at this one address outside the reserved ranges.
    ([168, 63, 129, 16], 32),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// Whether an address belongs to the open internet.
pub(super) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    SPECIAL_V4
        .iter()
        .all(|(start, bits)| (address.to_bits() ^ u32::from_be_bytes(*start)) >> (32 - bits) != 0)
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    let carried =
        |high: u16, low: u16| is_public_v4(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)));
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => carried(high, low),
        [0x2001, 0..0x200 | 0xdb8, ..] | [0x3fff, 0..0x1000, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}

/// Whether a name means this machine, whatever DNS says (RFC 6761, section 6.3).
pub(super) fn is_localhost(name: &str) -> bool {
    is_within_domain(name, "localhost")
}

/// Whether a URL shows by itself that its host is not public.
pub(super) fn is_plainly_private(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => is_localhost(name),
        Some(Host::Ipv4(address)) => !is_public_v4(address),
        Some(Host::Ipv6(address)) => !is_public_v6(address),
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_hosts_are_known_in_every_spelling() {
        let private = "127.1 0x7f000001 2130706433 0177.0.0.1 0 10.1.2.3 172.31.255.255 192.168.0.1 169.254.169.254 \
            100.100.100.200 198.19.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::127.0.0.1] [::ffff:10.0.0.1] [fe80::1] \
            [fd00:ec2::254] [64:ff9b::a9fe:a9fe] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] [2001:db8::1] [ff02::1] \
            LOCALHOST. a.localhost";
        let public = "1.1.1.1 172.32.0.1 100.128.0.1 223.255.255.255 [2606:4700::1] [::ffff:8.8.8.8] \
            [64:ff9b::808:808] notlocalhost localhost.test";
        for (hosts, expected) in [(private, true), (public, false)] {
            for host in hosts.split_whitespace() {
                assert_eq!(
                    is_plainly_private(&format!("http://{host}/").parse().unwrap()),
                    expected,
                    "{host}"
                );
            }
        }
    }
}
