//! The structure of a CMake file: commands, their arguments, and the blocks around them.

use std::iter::successors;
use std::ops::Range;

use bstr::ByteSlice;

use super::{Kind, Source, Tokens};
use crate::primitives::lexer::{line_end, line_start};

/// How deep brackets may nest, and blocks. Rules climb out of both, for each word that they match.
const MAX_DEPTH: usize = 1000;

/// How many words, references and expressions one item may join. Rules walk along these too.
const MAX_PARTS: usize = 1000;

/// Why a text cannot be read as CMake.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
pub enum CmakeFault {
    /// A parenthesis, quote or bracket is open at the end.
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    /// A `)` is outside every command.
    #[error("this parenthesis closes nothing")]
    Unopened,
    /// The text has the line ends of the classic Mac OS.
    #[error("lines end in a carriage return alone, which CMake takes for a space")]
    CarriageReturns,
    /// Brackets or blocks nest beyond the limit.
    #[error("this is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// An item is longer than the limit.
    #[error("this joins more than {MAX_PARTS} words and references with no space or semicolon")]
    TooLong,
}

/// A command, from its name through its `)`.
#[derive(Debug)]
pub(super) struct Command {
    tokens: Tokens,
    /// The command that opens the innermost block around this one, such as an `if` or an `else`.
    opener: Option<usize>,
    /// For a command that opens a block, the token at which that ends.
    block_end: usize,
    /// How many blocks are around it.
    depth: usize,
}

impl Source {
    fn command_table(&self) -> &[Command] {
        self.commands.get_or_init(|| {
            let mut all: Vec<Command> = Vec::new();
            let (mut opener, block_end) = (None, self.tokens.len());
            for at in (0..block_end).filter(|&at| self.tokens[at].kind == Kind::Command) {
                let (closes, opens) = match &*self.spelling(at) {
                    b"if" | b"foreach" | b"while" | b"function" | b"macro" | b"block" => {
                        (false, true)
                    }
                    b"elseif" | b"else" => (true, true),
                    b"endif" | b"endforeach" | b"endwhile" | b"endfunction" | b"endmacro"
                    | b"endblock" => (true, false),
                    _ => (false, false),
                };
                if let Some(index) = opener.filter(|_| closes) {
                    let closed: &mut Command = &mut all[index];
                    (closed.block_end, opener) = (at, closed.opener);
                }
                let end = self.unit_end(at + 1).unwrap_or(block_end);
                let depth = opener.map_or(0, |index| all[index].depth + 1);
                all.push(Command { tokens: at..end, opener, block_end, depth });
                if opens {
                    opener = Some(all.len() - 1);
                }
            }
            all
        })
    }

    fn find_command(&self, at: usize) -> Option<&Command> {
        let all = self.command_table();
        let command = all.get(all.partition_point(|command| command.tokens.end <= at))?;
        command.tokens.contains(&at).then_some(command)
    }

    /// The command that the token at `at` is part of.
    pub fn command_at(&self, at: usize) -> Option<Tokens> {
        Some(self.find_command(at)?.tokens.clone())
    }

    /// The body of the innermost branch, loop or function around `at`, or else the whole file.
    pub fn block_at(&self, at: usize) -> Tokens {
        let opener = self.find_command(at).and_then(|command| command.opener);
        let opener = opener.map(|index| &self.command_table()[index]);
        opener.map_or(0..self.tokens.len(), |opener| opener.tokens.end..opener.block_end)
    }

    /// Why the text cannot be read as CMake, with the offset of the cause.
    pub fn cmake_fault(&self) -> Option<(usize, CmakeFault)> {
        if !self.text.contains(&b'\n')
            && let Some(offset) = self.text.trim_ascii_end().find_byte(b'\r')
        {
            return Some((offset, CmakeFault::CarriageReturns));
        }
        let (at, fault) = match self.unpaired().map(|at| (at, self.tokens[at].first)) {
            Some((at, b')')) => (at, CmakeFault::Unopened),
            Some((at, b'(')) => (at, CmakeFault::Unclosed("parenthesis")),
            Some((at, b'"')) => (at, CmakeFault::Unclosed("quote")),
            Some((at, _)) => (at, CmakeFault::Unclosed("bracket")),
            None if let Some(at) = self.too_deep() => (at, CmakeFault::TooDeep),
            None => (self.too_long()?, CmakeFault::TooLong),
        };
        Some((self.tokens[at].range().start, fault))
    }

    fn too_deep(&self) -> Option<usize> {
        let mut depth = 0;
        let bracket = (0..self.tokens.len()).find(|&at| {
            depth =
                self.partner(at).map_or(depth, |to| if to > at { depth + 1 } else { depth - 1 });
            depth > MAX_DEPTH
        });
        let command = self.command_table().iter().find(|command| command.depth > MAX_DEPTH);
        bracket.or(command.map(|command| command.tokens.start))
    }

    fn too_long(&self) -> Option<usize> {
        let continues_item = |at: usize| {
            self.is_joined(at) && !matches!(self.tokens[at - 1].kind, Kind::Open | Kind::Punct)
        };
        let mut starts = (0..self.tokens.len()).filter(|&at| !continues_item(at));
        starts.find(|&at| self.part_ends(at).nth(MAX_PARTS).is_some())
    }

    /// The first parenthesis, quote or bracket that has no partner.
    fn unpaired(&self) -> Option<usize> {
        let is_unpaired = |&at: &usize| match (self.tokens[at].kind, self.tokens[at].first) {
            (Kind::Open, b'"') | (Kind::Punct, b'(' | b')') => self.partner(at).is_none(),
            (kind, _) => kind == Kind::Other,
        };
        let mut unpaired = (0..self.tokens.len()).filter(is_unpaired);
        let first = unpaired.next()?;
        // An open quote or bracket also leaves its command open, and is the better explanation.
        unpaired.find(|&at| self.tokens[at].kind != Kind::Punct).or(Some(first))
    }

    /// Whether the token at `at` is a word that a reference continues, as in `${prefix}NAME`.
    pub fn is_partial_word(&self, at: usize) -> bool {
        let ends_reference = |at: usize| {
            self.partner(at).is_some_and(|open| open < at && self.opens_reference(open))
        };
        self.tokens[at].kind == Kind::Word
            && (self.is_joined(at) && ends_reference(at - 1)
                || self.is_joined(at + 1) && self.opens_reference(at + 1))
    }

    /// Whether the token at `at` is the `${`, `$ENV{`, `$CACHE{` or `@` before a variable's name.
    fn opens_reference(&self, at: usize) -> bool {
        self.kind(at) == Some(Kind::Open) && matches!(self.spelling(at).last(), Some(b'{' | b'@'))
    }

    /// The end of the item that starts at `start`: all up to the next space or separator that is
    /// outside its own quotes, references and expressions.
    pub fn item_end(&self, start: usize) -> Option<usize> {
        self.part_ends(start).last()
    }

    /// The end of each word, reference, expression or quotation of the item that starts at `start`.
    fn part_ends(&self, start: usize) -> impl Iterator<Item = usize> {
        let step = |at: usize| self.unit_end(at).filter(|_| self.tokens[at].kind != Kind::Punct);
        successors(step(start), move |&end| step(end).filter(|_| self.is_joined(end)))
    }

    /// The item that `tokens` are part of. One that fills a pair of quotes includes them.
    pub fn item_around(&self, tokens: Tokens) -> Tokens {
        let Range { mut start, mut end } = tokens;
        while let Some(outer) =
            self.enclosing(start).filter(|outer| self.opens_reference(outer.start))
        {
            (start, end) = (outer.start, end.max(outer.end));
        }
        while self.is_joined(start) {
            start = match self.tokens[start - 1].kind {
                Kind::Word => start - 1,
                Kind::Close if let Some(open) = self.partner(start - 1) => open,
                _ => break,
            };
        }
        if self.is_joined(end) {
            end = self.item_end(end).unwrap_or(end);
        }
        let is_quoted = self.is_joined(start)
            && self.is_joined(end)
            && self.tokens[start - 1].first == b'"'
            && self.partner(start - 1) == Some(end);
        if is_quoted { self.item_around(start - 1..end + 1) } else { start..end }
    }

    /// The items of `tokens`. At the top of a command, these are its arguments as it receives them.
    pub fn items(&self, tokens: Tokens) -> Vec<Tokens> {
        let (mut items, mut at) = (Vec::new(), tokens.start);
        while at < tokens.end {
            let end = self.item_end(at).map(|end| end.min(tokens.end));
            items.extend(end.map(|end| at..end));
            at = end.unwrap_or(at + 1);
        }
        items
    }

    /// The item after `tokens`, in the same list.
    pub fn next_item(&self, tokens: Tokens) -> Option<Tokens> {
        let start = tokens.end + usize::from(self.is_punct(tokens.end, b';'));
        Some(start..self.item_end(start)?)
    }

    /// Joins the items that are neighbours, and widens each run that is all that a pair of quotes
    /// or a `$<condition:...>` holds to those. `items` are in order.
    pub fn runs(&self, items: impl Iterator<Item = Tokens>) -> Vec<Tokens> {
        let mut runs: Vec<Tokens> = Vec::new();
        for mut run in items {
            loop {
                let leads_to_run = |last: &mut Tokens| {
                    self.next_item(last.clone()).is_some_and(|next| next.start == run.start)
                };
                run.start = runs.pop_if(leads_to_run).map_or(run.start, |last| last.start);
                match self.wrapper(run.clone()) {
                    Some(wrapper) => run = wrapper,
                    None => break runs.push(run),
                }
            }
        }
        runs
    }

    fn wrapper(&self, run: Tokens) -> Option<Tokens> {
        let open = self.partner(run.end).filter(|_| self.tokens[run.end].kind == Kind::Close)?;
        let is_filled = match self.tokens[open].first {
            b'"' => open + 1 == run.start,
            _ => {
                self.kind(open + 1) == Some(Kind::Open)
                    && self.unit_end(open + 1) == Some(run.start - 1)
            }
        };
        let touches =
            |at: usize, kind| self.kind(at) == Some(Kind::Word) || self.kind(at) == Some(kind);
        let is_whole = !(self.is_joined(open) && touches(open - 1, Kind::Close)
            || self.is_joined(run.end + 1) && touches(run.end + 1, Kind::Open));
        (is_filled && is_whole).then_some(open..run.end + 1)
    }

    /// The name of the variable that the command around `at` assigns or adds to.
    pub fn assigned_variable(&self, at: usize) -> Option<Tokens> {
        let name = self.find_command(at)?.tokens.start;
        let start = match (&*self.spelling(name), &*self.spelling(name + 2)) {
            (b"set", _) => name + 2,
            (b"list" | b"string", b"APPEND" | b"PREPEND" | b"INSERT" | b"CONCAT") => name + 3,
            _ => return None,
        };
        Some(start..self.item_end(start)?)
    }

    /// The offsets to remove to take `tokens` out of a list, and leave the comments among them.
    pub fn list_removal(&self, tokens: Tokens) -> Vec<Range<usize>> {
        let Range { start, end } = self.offsets(tokens.clone());
        let mut cuts = vec![tokens.start];
        let among = self.comments_from(start).take_while(|comment| comment.start < end);
        cuts.extend(among.map(|comment| self.tokens_in(comment).start).chain([tokens.end]));
        cuts.dedup();
        cuts.windows(2).map(|cut| self.with_separator(cut[0]..cut[1])).collect()
    }

    fn comments_from(&self, offset: usize) -> impl Iterator<Item = Range<usize>> {
        let first = self.comments.partition_point(|comment| comment.range().start < offset);
        self.comments[first..].iter().map(|comment| comment.range())
    }

    /// The offsets of `tokens`, and of one separator beside them.
    fn with_separator(&self, tokens: Tokens) -> Range<usize> {
        let Range { start, end } = self.offsets(tokens.clone());
        // An escaped space or semicolon at the end of a word belongs to that word.
        let word = self.tokens[..tokens.start].iter().rfind(|token| token.first != b';');
        let gap = &self.text[word.map_or(0, |word| word.range().end)..start];
        let is_separator = |byte: &&u8| matches!(byte, b' ' | b'\t' | b';');
        let before = gap.iter().rev().take_while(is_separator).count();
        if before > 0 && self.text[..start - before].last() != Some(&b'\n') {
            return start - before..end;
        }
        start..end + self.text[end..].iter().take_while(is_separator).count()
    }

    /// The whole lines of a command, with any comment that starts on its last one.
    pub fn command_lines(&self, command: Tokens) -> Range<usize> {
        let Range { start, end } = self.offsets(command);
        let later = self.comments_from(end);
        let mut end = line_end(&self.text, end);
        for comment in later {
            if comment.start >= end {
                break;
            }
            end = line_end(&self.text, comment.end);
        }
        line_start(&self.text, start)..end
    }
}
