//! Finding and following a page's links.

use std::sync::Arc;

use wasmtime::component::Resource;

use super::super::bindings::{http, links};
use super::super::state::{Answer, State};
use super::or_tell_guest;
use crate::engine::off_the_runtime;
use crate::frontier::counter;
use crate::links::{Filter, Found, find, follow};

impl State {
    fn filter(&mut self, json: &str) -> Result<Arc<Filter>, String> {
        // A few characters of a regular expression can take long to compile.
        let has_regex = json.contains("allow") || json.contains("deny");
        self.caches.filters.get(json, |json| {
            if has_regex { off_the_runtime(|| Filter::parse(json)) } else { Filter::parse(json) }
        })
    }
}

impl links::Host for State {
    fn find_links(&mut self, response: Resource<http::Response>, filter: String) -> Answer<Vec<links::Link>> {
        let filter = or_tell_guest!(self.filter(&filter));
        self.call.used_shape = filter.shape().or(self.call.used_shape);
        let (page, url, scope) =
            (self.page(&response)?, self.visit.request.url(), &*self.plugin.context.scope);
        let found = or_tell_guest!(self.budgeted(|budget| find(page, url, &filter, scope, budget))?);
        Ok(Ok(found
            .into_iter()
            .map(|Found { url, text, nofollow }| links::Link { url: url.into(), text, nofollow })
            .collect()))
    }

    fn follow_links(
        &mut self,
        response: Resource<http::Response>,
        filter: String,
        template: Resource<http::Request>,
    ) -> Answer<u32> {
        let template = self.take_request(template)?;
        let filter = or_tell_guest!(self.filter(&filter));
        self.call.used_shape = filter.shape().or(self.call.used_shape);
        let page = (&**self.page(&response)?, self.visit.request.url());
        let template = (&template, self.plugin.name.as_str());
        let followed = or_tell_guest!(self.budgeted(|budget| follow(
            &self.plugin.context,
            page,
            &filter,
            template,
            budget
        ))?);
        self.visit.commit.counts.add(counter::FILTERED, followed.duplicates);
        let count = followed.requests.len() as u32;
        followed.requests.into_iter().try_for_each(|request| self.add_output_request(request))?;
        Ok(Ok(count))
    }

    fn check_filter(&mut self, filter: String) -> Answer<()> {
        Ok(self.filter(&filter).map(drop))
    }
}
