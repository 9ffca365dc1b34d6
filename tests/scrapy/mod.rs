//! Scrapy spiders, unchanged.

mod contained;
mod refusals;
mod same_items;
mod site;
