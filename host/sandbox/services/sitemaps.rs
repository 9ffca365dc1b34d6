//! Sitemaps.

use wasmtime::Result;
use wasmtime::component::Resource;

use super::super::bindings::{http, sitemaps};
use super::super::state::State;
use crate::document;
use crate::engine::off_the_runtime;

/// RFC 9309, section 2.5.
const MAX_ROBOTS_SIZE: usize = 500 << 10;

impl sitemaps::Host for State {
    fn read_sitemap(&mut self, handle: Resource<http::Response>) -> Result<Option<sitemaps::Sitemap>> {
        let body = self.response(&handle)?.body();
        if self.visit.request.url().path() == "/robots.txt" {
            return Ok(Some(sitemaps::Sitemap { is_index: true, entries: self.sitemaps_in_robots(body) }));
        }
        let limits = self.limits();
        let sitemap = off_the_runtime(|| document::sitemap(body, limits.body.min(limits.memory)));
        let entry = |document::SitemapEntry { loc: url, lastmod, changefreq, priority, alternates }| {
            sitemaps::Entry { url, lastmod, changefreq, priority, alternates }
        };
        Ok(sitemap.map(|sitemap| sitemaps::Sitemap {
            is_index: sitemap.is_index,
            entries: sitemap.entries.into_iter().map(entry).collect(),
        }))
    }
}

impl State {
    fn sitemaps_in_robots(&self, robots: &[u8]) -> Vec<sitemaps::Entry> {
        let text = encoding_rs::UTF_8.decode(&robots[..robots.len().min(MAX_ROBOTS_SIZE)]).0;
        let lines = text.split(['\r', '\n']).filter_map(|line| line.split('#').next()?.split_once(':'));
        let hrefs = lines
            .filter(|(field, href)| field.trim().eq_ignore_ascii_case("sitemap") && !href.trim().is_empty());
        let urls = hrefs.filter_map(|(_, href)| self.visit.request.url().join(href).ok());
        let mut room = self.limits().body.min(self.limits().memory);
        // Each short line can repeat a long query of the request's.
        let urls = urls
            .take_while(|url| room.checked_sub(url.as_str().len()).inspect(|left| room = *left).is_some());
        urls.map(|url| sitemaps::Entry {
            url: url.into(),
            lastmod: None,
            changefreq: None,
            priority: None,
            alternates: Vec::new(),
        })
        .collect()
    }
}
