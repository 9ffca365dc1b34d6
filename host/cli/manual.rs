//! `crawlbox completions` and `crawlbox man`, from the definitions behind `--help`.

use std::io;

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;

use super::print;
use crate::Result;
use crate::error::Explain;

#[derive(Args)]
pub struct CompletionFlags {
    /// The shell that will read the script
    shell: Shell,
}

pub fn completions(flags: CompletionFlags, mut program: Command) -> Result<u8> {
    let (name, mut script) = (program.get_name().to_owned(), Vec::new());
    clap_complete::generate(flags.shell, &mut program, name, &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| 0)
}

pub fn man(program: Command) -> Result<u8> {
    let page = render(program).or_failed(|| "writing the man page".into())?;
    print(&page).map(|()| 0)
}

/// One page for the whole program, with a section for each command.
fn render(program: Command) -> io::Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let (man, mut page) = (Man::new(program.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut page = String::from_utf8_lossy_owned(page);
    add_commands(&program, &mut page)?;
    Ok(page)
}

fn add_commands(parent: &Command, page: &mut String) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        man.render_description_section(&mut section)?;
        man.render_synopsis_section(&mut section)?;
        man.render_options_section(&mut section)?;
        let title = command.get_bin_name().unwrap_or(command.get_name()).to_uppercase();
        *page += &format!(".SH \"{title}\"\n");
        *page += &String::from_utf8_lossy(&section).replace("\n.SH ", "\n.SS ");
        add_commands(command, page)?;
    }
    Ok(())
}
