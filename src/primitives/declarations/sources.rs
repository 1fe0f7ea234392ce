//! The files that were read, places in them, and the comments around those places.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use bytes::Bytes;

use super::limits::{Limit, MAX_TEXT};
use crate::primitives::lexer::{BOM, LineIndex};

/// A range of bytes in one of a header's files.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
pub struct Span {
    pub(super) file: u32,
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Span {
    /// An index into [`Sources::files`].
    pub fn file(self) -> usize {
        self.file as usize
    }

    /// The bytes within the file.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// This span, stretched to the end of `last` if that lies later in the same file.
    pub(super) fn to(self, last: Self) -> Self {
        if last.file == self.file { Self { end: self.end.max(last.end), ..self } } else { self }
    }
}

/// The header, or a file that it includes.
#[derive(Clone, Debug)]
pub struct File {
    /// The path by which it was first found.
    pub path: PathBuf,
    /// Its contents.
    pub text: Bytes,
    /// Whether it is the header that was asked for, or a declared part of it.
    pub is_own: bool,
    /// Its comments, in order.
    pub(super) comments: Vec<Range<usize>>,
    pub(super) lines: OnceLock<LineIndex>,
}

/// Every file that was read.
#[derive(Debug, Default)]
pub struct Sources(pub(super) Vec<File>);

impl Sources {
    /// The files, in the order in which they were opened.
    pub fn files(&self) -> &[File] {
        &self.0
    }

    /// The file that `span` lies in.
    pub fn file(&self, span: Span) -> &File {
        &self.0[span.file()]
    }

    /// The text of `span`, as written.
    pub fn text(&self, span: Span) -> &[u8] {
        &self.file(span).text[span.range()]
    }

    /// The comment that describes what is at `span`: the one after it on its line, or else the one
    /// above it. Comment markers are removed.
    pub fn doc(&self, span: Span) -> Option<String> {
        let file = self.file(span);
        let comments = file.comment_after(span).or_else(|| file.comments_before(span))?;
        let texts = comments.iter().map(|range| String::from_utf8_lossy(&file.text[range.clone()]));
        let lines: Vec<_> = texts.map(|comment| without_markers(&comment)).collect();
        Some(lines.join("\n").trim().to_owned())
    }
}

impl File {
    /// Its lines, which are indexed when they are first needed.
    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(&self.text))
    }

    fn comment_after(&self, span: Span) -> Option<&[Range<usize>]> {
        let index = self.comments.partition_point(|comment| comment.start < span.end as usize);
        let gap = &self.text[span.end as usize..self.comments.get(index)?.start];
        gap.iter().all(|byte| b" \t,;".contains(byte)).then(|| &self.comments[index..=index])
    }

    fn comments_before(&self, span: Span) -> Option<&[Range<usize>]> {
        let end = self.comments.partition_point(|comment| comment.end <= span.start as usize);
        let mut first = end.checked_sub(1)?;
        // Words may lie between: macros such as `API`, which expanded to nothing.
        let gap = &self.text[self.comments[first].end..span.start as usize];
        if gap.iter().any(|byte| b";,{}(#".contains(byte)) || !self.opens_line(first) {
            return None;
        }
        while first > 0 && self.continues(first) {
            first -= 1;
        }
        Some(&self.comments[first..end])
    }

    fn opens_line(&self, comment: usize) -> bool {
        let before = &self.text[..self.comments[comment].start];
        let mut before = before.strip_prefix(BOM).unwrap_or(before).iter();
        matches!(before.rfind(|byte| !b" \t".contains(byte)), None | Some(b'\n' | b'\r'))
    }

    /// Whether this comment carries on from a `//` comment on the line above.
    fn continues(&self, comment: usize) -> bool {
        let above = &self.comments[comment - 1];
        let gap = &self.text[above.end..self.comments[comment].start];
        self.text[above.start..].starts_with(b"//")
            && gap.trim_ascii().is_empty()
            && memchr::memchr_iter(b'\n', gap).count() <= 1
            && self.opens_line(comment - 1)
    }
}

fn without_markers(comment: &str) -> String {
    let body = comment.strip_suffix("*/").unwrap_or(comment);
    let lines = body.trim_start_matches(['/', '*', '!', '<']).lines();
    lines.map(|line| line.trim().trim_start_matches('*').trim()).collect::<Vec<_>>().join("\n")
}

/// The contents of a regular file that is within the limit.
pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_TEXT as u64 {
        return Err(io::Error::other(Limit::Text));
    }
    let text = fs::read(path)?;
    if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
        return Err(io::Error::other(
            "it is UTF-16, which C compilers do not read: save it as UTF-8",
        ));
    }
    Ok(text)
}
