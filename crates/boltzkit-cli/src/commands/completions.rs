//! `boltzkit completions`: a script that lets a shell complete the command.

use std::io::Write;

use clap_complete::Shell;

use crate::ending::Ending;
use crate::failure::Result;
use crate::output;

/// Print a script that completes subcommands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:
  boltzkit completions bash > boltzkit.bash

To load it at each start, add one line:
  ~/.bashrc                    eval \"$(boltzkit completions bash)\"
  ~/.zshrc, after compinit     eval \"$(boltzkit completions zsh)\"
  ~/.config/fish/config.fish   boltzkit completions fish | source
  PowerShell's $PROFILE        boltzkit completions powershell | Out-String | Invoke-Expression
  ~/.config/elvish/rc.elv      eval (boltzkit completions elvish | slurp)")]
pub struct Arguments {
    /// The shell that will run the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut program: clap::Command) -> Result<Ending> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, "boltzkit", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Ending::Finished)
}
