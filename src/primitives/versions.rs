//! Versions of a file: telling them apart, storing them, and merging two that have a common base.

use std::cell::RefCell;
use std::io;
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use similar::{MergeResolution, TextMerge};

/// As in git, clashes with no more lines than this between them become one.
const JOINING_DISTANCE: usize = 3;

/// A 128-bit fingerprint of `bytes`, in hexadecimal: XXH3, which is quick and not cryptographic.
pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// `bytes` as a Zstandard frame.
pub fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    thread_local! {
        // Setting one up takes longer than compressing a small file.
        static COMPRESSOR: RefCell<zstd::bulk::Compressor<'static>> = RefCell::default();
    }
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_compression_level(-1)?;
        // The buffer has room for the worst case. Callers hold thousands, so they get a tight copy.
        compressor.compress(bytes).map(|frame| frame.to_vec())
    })
}

/// The bytes of a Zstandard frame, unless there are more than `limit`.
pub fn decompress(frame: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.filter(|&size| size <= limit as u64);
    zstd::bulk::decompress(frame, size.ok_or(io::ErrorKind::InvalidData)? as usize)
}

/// How much of the longer text is in lines that the other has too, from 0 to 100.
pub fn likeness(one: &[u8], other: &[u8]) -> usize {
    let mut spare: HashMap<&[u8], usize> = HashMap::default();
    one.lines_with_terminator().for_each(|line| *spare.entry(line).or_default() += 1);
    let is_shared = |line: &&[u8]| {
        spare.get_mut(*line).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    };
    let shared: usize = other.lines_with_terminator().filter(is_shared).map(<[u8]>::len).sum();
    100 * shared / one.len().max(other.len()).max(1)
}

/// The result of [`merge`].
#[derive(Debug, Default)]
pub struct Merged {
    /// The text, with git's markers around each clash.
    pub text: Vec<u8>,
    /// The offset in `text` of each clash's first marker.
    pub clashes: Vec<usize>,
}

/// A run of lines of the merged text, by their numbers in our version and in theirs.
enum Part {
    Agreed(Range<usize>),
    Ours(Range<usize>),
    Theirs(Range<usize>),
    Clash(Range<usize>, Range<usize>),
}

/// Makes both the changes from `base` to `ours` and those from `base` to `theirs`. `labels` name
/// the two sides in the markers.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8], labels: [&str; 2]) -> Merged {
    let [base, our_lines, their_lines] =
        [base, ours, theirs].map(|text| text.lines_with_terminator().collect::<Vec<_>>());
    let [numbered, ours, theirs] =
        [&base, &our_lines, &their_lines].map(|side| aligned(&base, side));
    let mut parts = Vec::new();
    let by_unique_lines = similar::Algorithm::Patience;
    for region in TextMerge::configure()
        .algorithm(by_unique_lines)
        .merge_lines(&numbered, &ours, &theirs)
        .regions()
    {
        let (ours, theirs) = (region.ours_range(), region.theirs_range());
        match region.resolution() {
            MergeResolution::Ours => parts.push(Part::Ours(ours)),
            MergeResolution::Theirs => parts.push(Part::Theirs(theirs)),
            // Like git, this leaves out of a clash the lines that both sides have.
            MergeResolution::Conflict => {
                let mut done = ours.start;
                for (own, other) in changes(&our_lines[ours.clone()], &their_lines[theirs.clone()])
                {
                    parts.push(Part::Agreed(done..ours.start + own.start));
                    done = ours.start + own.end;
                    let other = theirs.start + other.start..theirs.start + other.end;
                    add_clash(&mut parts, ours.start + own.start..done, other);
                }
                parts.push(Part::Agreed(done..ours.end));
            }
            _ => parts.push(Part::Agreed(ours)),
        }
    }

    let is_crlf = [&our_lines, &their_lines]
        .iter()
        .all(|lines| lines.first().is_none_or(|line| line.ends_with(b"\r\n")));
    let line_end: &[u8] = if is_crlf { b"\r\n" } else { b"\n" };
    let mut merged = Merged::default();
    for part in parts {
        match part {
            Part::Agreed(lines) | Part::Ours(lines) => merged.add(&our_lines[lines]),
            Part::Theirs(lines) => merged.add(&their_lines[lines]),
            Part::Clash(ours, theirs) => {
                let start = merged.add_marker(&format!("<<<<<<< {}", labels[0]), line_end);
                merged.clashes.push(start);
                merged.add(&our_lines[ours]);
                merged.add_marker("=======", line_end);
                merged.add(&their_lines[theirs]);
                merged.add_marker(&format!(">>>>>>> {}", labels[1]), line_end);
            }
        }
    }
    merged
}

/// The runs of `old` that become runs of `new`, as git's merge finds them.
fn changes(old: &[&[u8]], new: &[&[u8]]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// A text with a line for each of `side`: its number in `base`, or `+` if it is new. The merge
/// library pairs repeated lines otherwise than git does, and this leaves it no choice.
fn aligned(base: &[&[u8]], side: &[&[u8]]) -> String {
    let (mut text, mut next) = (String::new(), 0);
    for (old, new) in changes(base, side).into_iter().chain([(base.len()..base.len(), 0..0)]) {
        text.extend((next..old.start).map(|number| format!("{number}\n")));
        text.extend(side[new].iter().map(|line| format!("+{}\n", digest(line))));
        next = old.end;
    }
    text
}

/// Adds a clash, as one with the last if only a few agreed lines lie between.
fn add_clash(parts: &mut Vec<Part>, ours: Range<usize>, theirs: Range<usize>) {
    let last = parts.iter().rposition(|part| !matches!(part, Part::Agreed(_)));
    if let Some(last) = last
        && let Part::Clash(our_last, their_last) = &mut parts[last]
        && ours.start - our_last.end <= JOINING_DISTANCE
    {
        (our_last.end, their_last.end) = (ours.end, theirs.end);
        parts.truncate(last + 1);
    } else {
        parts.push(Part::Clash(ours, theirs));
    }
}

impl Merged {
    fn add(&mut self, lines: &[&[u8]]) {
        lines.iter().for_each(|line| self.text.extend_from_slice(line));
    }

    /// Returns the marker's offset.
    fn add_marker(&mut self, marker: &str, line_end: &[u8]) -> usize {
        if !matches!(self.text.last(), None | Some(b'\n')) {
            self.add(&[line_end]);
        }
        let start = self.text.len();
        self.add(&[marker.as_bytes(), line_end]);
        start
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a line.
    fn merged(base: &str, ours: &str, theirs: &str) -> String {
        let [base, ours, theirs] = [base, ours, theirs].map(|text| text.replace(' ', "\n"));
        let merged = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), ["A", "B"]);
        merged.text.to_str_lossy().replace('\n', " ")
    }

    // The expected texts are those of `git merge-file -L A -L base -L B`.
    #[test]
    fn clashes_are_marked_as_git_marks_them() {
        assert_eq!(merged("a b c ", "A b c ", "a b C "), "A b C ");
        assert_eq!(merged("a ", "x y ", "x z "), "x <<<<<<< A y ======= z >>>>>>> B ");
        assert_eq!(merged("a", "y", "z"), "<<<<<<< A y ======= z >>>>>>> B ");
        assert_eq!(
            merged("a k b ", "y k v ", "z k w "),
            "<<<<<<< A y k v ======= z k w >>>>>>> B "
        );
        assert_eq!(merged("a\r ", "y\r ", "z\r "), "<<<<<<< A\r y\r =======\r z\r >>>>>>> B\r ");
    }

    #[test]
    fn a_frame_that_claims_too_much_is_refused() {
        let frame = compress(&[7; 1000]).unwrap();
        assert_eq!(decompress(&frame, 1000).unwrap(), [7; 1000]);
        assert!(decompress(&frame, 999).is_err() && decompress(&frame[1..], 1000).is_err());
    }
}
