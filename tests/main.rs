//! End-to-end tests, in one binary so that the crate is linked once. `scripts/test` builds the guests first.

mod chains;
mod cli;
mod everyday;
mod follow;
mod jobs;
mod languages;
mod python_sdk;
mod scheduling;
mod scrapy;
mod support;
mod trust;
mod web;
