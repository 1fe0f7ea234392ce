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
    /// Text of several lines whose last is blank is a block, laid out to suit the script that holds
    /// it. That last line is dropped, and so is the margin that the other lines share.
    pub fn line(&mut self, text: &str) {
        for line in lines(text) {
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

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let block = text.trim_end_matches([' ', '\t']).strip_suffix('\n');
    let filled = block.into_iter().flat_map(str::lines).filter(|line| !line.trim().is_empty());
    let margins = filled.map(|line| &line[..line.len() - line.trim_start().len()]);
    let margin = margins.min_by_key(|margin| margin.len()).unwrap_or("");
    let lines = block.unwrap_or(text).split('\n');
    lines.map(move |line| line.strip_prefix(margin).unwrap_or(line).trim_end())
}

/// Text with holes, each a name between two `@`, to be filled many times.
#[derive(Debug)]
pub struct Template(String);

impl Template {
    /// The template for `text`, which may be a block as for [`Writer::line`].
    pub fn new(text: &str) -> Self {
        let is_block = text.trim_end_matches([' ', '\t']).ends_with('\n');
        Self(if is_block {
            lines(text).flat_map(|line| [line, "\n"]).collect()
        } else {
            text.into()
        })
    }

    /// Appends the text to `out`, with what `value` gives for each hole. `@@` stands for `@`.
    ///
    /// A hole that has a line to itself may take many lines, which are all indented as it is, or
    /// none, and then its line is dropped.
    pub fn fill<V: AsRef<str>, E>(
        &self,
        out: &mut String,
        mut value: impl FnMut(&str) -> Result<V, E>,
    ) -> Result<(), E> {
        for line in self.0.split_inclusive('\n') {
            let (margin, rest) = line.split_at(line.len() - line.trim_start().len());
            let lone_hole = rest.strip_prefix('@').and_then(|rest| rest.strip_suffix("@\n"));
            if let Some(name) = lone_hole.filter(|name| !name.is_empty() && !name.contains('@')) {
                out.extend(value(name)?.as_ref().lines().flat_map(|line| [margin, line, "\n"]));
                continue;
            }
            for (index, piece) in line.split('@').enumerate() {
                match (index % 2, piece) {
                    (0, _) => *out += piece,
                    (_, "") => out.push('@'),
                    (_, name) => *out += value(name)?.as_ref(),
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_on_its_own_line_takes_any_number_of_lines() {
        let template = Template::new("    @name@@@ {\n      @body@\n      @nothing@\n    }\n  ");
        let value = |name: &str| match name {
            "name" => Ok("f"),
            "body" => Ok("a;\nb;\n"),
            "nothing" => Ok(""),
            _ => Err(name.to_owned()),
        };
        let mut out = String::new();
        template.fill(&mut out, value).unwrap();
        assert_eq!(out, "f@ {\n  a;\n  b;\n}\n");
        assert_eq!(Template::new("@typo@").fill(&mut out, value), Err("typo".into()));
    }

    #[test]
    fn a_block_trades_its_margin_for_the_current_depth() {
        for line_end in ["\n", "\r\n"] {
            let mut out = Writer::new("  ");
            out.line("{");
            out.indent();
            out.line(&"      if (a)\n        b;\n\n      c;\n    ".replace('\n', line_end));
            out.line("");
            out.dedent();
            out.line("}");
            assert_eq!(out.text(), "{\n  if (a)\n    b;\n\n  c;\n\n}\n");
        }
    }
}
