//! Text that is written line by line, with indentation kept for the writer.

/// Generated source code in the making.
#[derive(Clone, Debug)]
pub struct Writer {
    text: String,
    step: String,
    depth: usize,
}

impl Writer {
    /// An empty text, in which each level is indented by `step`.
    pub fn new(step: &str) -> Self {
        Self { text: String::new(), step: step.into(), depth: 0 }
    }

    /// Adds `text` at the current depth, and ends the line.
    ///
    /// Text that starts with a line break is a block, laid out to suit the script that holds it.
    /// That break, a blank last line and the first line's margin are dropped.
    pub fn line(&mut self, text: &str) {
        let block = text.strip_prefix('\n').or_else(|| text.strip_prefix("\r\n"));
        let body = block.map_or(text, |block| block.trim_end_matches([' ', '\t']));
        let first = block.and_then(|block| block.lines().find(|line| !line.trim().is_empty()));
        let margin = first.map_or("", |line| &line[..line.len() - line.trim_start().len()]);
        for line in body.lines().chain(body.is_empty().then_some("")) {
            let line = line.strip_prefix(margin).unwrap_or(line).trim_end();
            if !line.is_empty() {
                self.text.extend(std::iter::repeat_n(&*self.step, self.depth));
                self.text += line;
            }
            self.text.push('\n');
        }
    }

    /// Indents the following lines by one more level.
    pub fn indent(&mut self) {
        self.depth += 1;
    }

    /// Undoes one [`indent`](Self::indent).
    pub fn dedent(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    /// All that has been written.
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_trades_its_margin_for_the_current_depth() {
        for line_end in ["\n", "\r\n"] {
            let mut out = Writer::new("  ");
            out.line("{");
            out.indent();
            out.line(&"\n      if (a)\n        b;\n\n      c;\n    ".replace('\n', line_end));
            out.line("");
            out.dedent();
            out.line("}");
            assert_eq!(out.text(), "{\n  if (a)\n    b;\n\n  c;\n\n}\n");
        }
    }
}
