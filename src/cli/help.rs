//! `rhoc --help`: the commands, grouped by job.

use std::collections::BTreeMap;
use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;

use crate::host::Library;
use crate::host::arguments::Synopsis;

/// The group of the commands that are no scripts.
const BUILT_IN: &str = "Write and run scripts";
/// The group of a script that names none.
const OTHERS: &str = "Other commands";

/// The help of `parser`, which has the built-in commands, with the scripts of `library` among them.
pub fn overview(parser: Command, library: &Library) -> StyledStr {
    // Groups stand in the order of their names, and the commands without one last.
    let mut groups: BTreeMap<(bool, String), Vec<Command>> = BTreeMap::new();
    for (name, script) in library.commands() {
        if parser.find_subcommand(&name).is_none() {
            let header = script.description();
            let synopsis = Synopsis::parse(&header);
            let key = (synopsis.group.is_none(), synopsis.group.unwrap_or(OTHERS).to_owned());
            groups.entry(key).or_default().push(summary(&name, &synopsis));
        }
    }
    groups
        .entry((false, BUILT_IN.to_owned()))
        .or_default()
        .extend(parser.get_subcommands().cloned());

    let mut help = part(parser.clone(), "{about}\n\n{usage-heading} {usage}");
    let lists = groups.into_iter().map(|((_, heading), commands)| {
        let bare = Command::new("").disable_help_flag(true).disable_help_subcommand(true);
        part(bare.subcommand_help_heading(heading).subcommands(commands), "{all-args}")
    });
    let options = (parser.mut_subcommands(|command| command.hide(true)))
        .after_help("`rhoc COMMAND --help` explains a command, and `rhoc doc CODE` a finding.");
    for list in lists.chain([part(options, "{all-args}{after-help}")]) {
        // Writing to a string cannot fail.
        let _ = write!(help, "\n{}", list.ansi());
    }
    help
}

/// A script's name and purpose, which can be had without running any of it.
pub fn summary(name: &str, synopsis: &Synopsis) -> Command {
    let purpose = synopsis.purpose().trim_end_matches('.').to_owned();
    Command::new(name.to_owned()).about(purpose).display_order(0)
}

fn part(command: Command, template: &'static str) -> StyledStr {
    command.help_template(template).render_help()
}
