//! End-to-end tests, in one binary so that the crate is linked once. `scripts/test` builds the guests first.

mod chains;
mod cli;
mod follow;
mod python_sdk;
mod scheduling;
mod scrapy;
mod support;
mod trust;
mod web;
