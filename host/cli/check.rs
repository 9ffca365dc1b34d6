//! `crawlbox check`.

use clap::Args;

use super::print;
use super::setup_flags::SetupFlags;
use crate::Result;
use crate::model::printable;
use crate::python::Purpose;

#[derive(Args)]
pub struct Flags {
    /// A spider: its name, or its .py or .wasm file
    #[arg(value_name = "TARGET")]
    target: String,
    #[command(flatten)]
    setup: SetupFlags,
}

pub async fn run(flags: Flags) -> Result<u8> {
    let mut crawl = flags.setup.into_crawl(vec![flags.target.clone()])?;
    crawl.python.purpose = Purpose::Check;
    crawl.prepare().await?;
    print(&format!("Found nothing that would stop {}.\n", printable(&flags.target))).map(|()| 0)
}
