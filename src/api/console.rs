use rhai::plugin::*;

use super::convert::{or_unit, to_bytes};
use super::{ScriptResult, session};

/// Standard output and standard error, beyond `print`.
#[export_module(manifest)]
pub mod module {
    /// Writes a string or bytes to standard output, with no line feed added. A pipe or a file gets
    /// them exactly, and a terminal with control codes escaped. For colours, use `print`.
    /// > console::write("no line feed")
    #[rhai_fn(return_raw, volatile)]
    pub fn write(context: NativeCallContext, data: Dynamic) -> ScriptResult<()> {
        session(&context).console.write_data(&to_bytes(data)?);
        Ok(())
    }

    /// Writes a line that is neither a result nor a finding, such as a summary, to standard error.
    /// Under `--message-format json` or `sarif` it is left out.
    #[rhai_fn(volatile)]
    pub fn message(context: NativeCallContext, line: &str) {
        session(&context).console.message(&format!("{line}\n"));
    }

    /// Asks a question on the terminal, and returns the line that is typed; `()` without a terminal.
    /// > let agrees = || console::ask("Go on? ") == "y";
    #[rhai_fn(volatile)]
    pub fn ask(context: NativeCallContext, question: &str) -> Dynamic {
        or_unit(session(&context).console.ask(question))
    }

    /// Says that the work from now on takes a long job `from` one step `to` another, of `total`. After
    /// a second a terminal shows one bar for the job, which `par_map` moves between those two steps.
    /// The job is over when `from` is `total`.
    /// > for batch in 0..=3 { console::progress(batch, batch + 1, 3); }
    #[rhai_fn(volatile)]
    pub fn progress(context: NativeCallContext, from: i64, to: i64, total: i64) {
        let [from, to, total] = [from, to, total].map(|step| step.max(0) as u64);
        session(&context).console.begin_stage(from..to, total);
    }

    /// Whether results may be coloured: they go to a terminal, and `NO_COLOR` is not set.
    /// > print(if console::has_colour() { "\x1b[1mdone\x1b[0m" } else { "done" })
    #[rhai_fn(volatile)]
    pub fn has_colour(context: NativeCallContext) -> bool {
        session(&context).console.has_colour()
    }

    /// Whether standard error is for people. It is not under any other `--message-format`.
    /// > if console::is_for_people() { console::message("3 files changed"); }
    #[rhai_fn(volatile)]
    pub fn is_for_people(context: NativeCallContext) -> bool {
        session(&context).console.is_for_people()
    }

    /// The value of an environment variable, or `()` if it is not set.
    /// > console::env("ROCM_PATH") ?? "/opt/rocm"
    #[rhai_fn(volatile)]
    pub fn env(name: &str) -> Dynamic {
        or_unit(std::env::var(name).ok())
    }
}
