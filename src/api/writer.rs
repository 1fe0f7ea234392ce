use std::sync::Arc;

use parking_lot::Mutex;
use rhai::plugin::*;
use rhai::{Array, Map};

use super::ScriptResult;
use super::convert::{mismatch, to_text};
use crate::primitives::writer::{self, Template};

/// Generated code, written line by line. Every copy of a writer adds to the same text.
/// > let out = writer::indenting("  ");
#[export_module(manifest)]
pub mod module {
    pub type Writer = Arc<Mutex<writer::Writer>>;

    /// An empty text, in which each level is indented by `step`.
    #[rhai_fn(volatile)]
    pub fn indenting(step: &str) -> Writer {
        Arc::new(Mutex::new(writer::Writer::new(step)))
    }

    /// Adds one or more lines at the current depth. Text whose last line is blank is a block: it
    /// loses that line and its own margin, so it can be indented to suit the script.
    #[rhai_fn(global, pure, volatile)]
    pub fn line(out: &mut Writer, text: &str) {
        out.lock().line(text);
    }

    /// As `line`, and what follows is indented by one more level.
    /// > out.open("{"); out.line("f();"); out.close("}"); out.text // => "{\n  f();\n}\n"
    #[rhai_fn(global, pure, volatile)]
    pub fn open(out: &mut Writer, text: &str) {
        let mut out = out.lock();
        out.line(text);
        out.indent();
    }

    /// Goes back one level, and then does as `line`.
    #[rhai_fn(global, pure, volatile)]
    pub fn close(out: &mut Writer, text: &str) {
        let mut out = out.lock();
        out.dedent();
        out.line(text);
    }

    /// The template once for each map in `rows`, with the map's value for each `@name@`. A hole that
    /// has a line to itself takes any number of lines, and indents them all. `@@` stands for `@`.
    /// As for `line`, the template may be a block.
    /// > [#{ n: 1 }, #{ n: 2 }].fill("f(@n@)", ", ") // => "f(1), f(2)"
    #[rhai_fn(global, pure, return_raw)]
    pub fn fill(
        context: NativeCallContext,
        rows: &mut Array,
        template: &str,
    ) -> ScriptResult<String> {
        fill_between(context, rows, template, "")
    }

    /// As `fill`, with `separator` between the rows.
    #[rhai_fn(name = "fill", global, pure, return_raw)]
    pub fn fill_between(
        context: NativeCallContext,
        rows: &mut Array,
        template: &str,
        separator: &str,
    ) -> ScriptResult<String> {
        let (template, mut text) = (Template::new(template), String::new());
        for (index, row) in rows.iter().enumerate() {
            let row = row.read_lock::<Map>().ok_or_else(|| mismatch("a map", row))?;
            text += if index > 0 { separator } else { "" };
            template.fill(&mut text, |name| {
                to_text(&context, row.get(name).ok_or_else(|| format!("no value for `@{name}@`"))?)
            })?;
        }
        Ok(text)
    }

    /// All that has been written.
    #[rhai_fn(get = "text", pure, volatile)]
    pub fn text(out: &mut Writer) -> String {
        out.lock().text().to_owned()
    }
}
