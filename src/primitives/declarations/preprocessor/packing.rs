//! `#pragma pack`, which limits how far the members of later structs are aligned.

use crate::primitives::declarations::limits::MAX_DEPTH;

/// The limit at each point of a header's tokens.
#[derive(Default)]
pub(in super::super) struct Packing {
    /// The index of the first token under each new limit.
    changes: Vec<(usize, Option<u64>)>,
    /// The limits that `push` has saved, each with its label.
    saved: Vec<(Option<String>, Option<u64>)>,
}

impl Packing {
    /// The limit in bytes at the token with this index.
    pub fn at(&self, index: usize) -> Option<u64> {
        let earlier = self.changes.partition_point(|&(start, _)| start <= index);
        self.changes[..earlier].last()?.1
    }

    /// Obeys the `arguments` of a pragma, such as `(push, 4)`, from the token at `index` on. Gives
    /// `None` if GCC would ignore them.
    pub(super) fn obey(&mut self, arguments: &str, index: usize) -> Option<()> {
        let list =
            arguments.trim().strip_prefix('(')?.trim_end_matches([';', ' ']).strip_suffix(')')?;
        let words = list.split(',').map(str::trim).filter(|word| !word.is_empty());
        let (numbers, names): (Vec<_>, Vec<_>) =
            words.partition(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        let given = match numbers[..] {
            [] => None,
            ["0"] => Some(None),
            [number @ ("1" | "2" | "4" | "8" | "16")] => Some(number.parse().ok()),
            _ => return None,
        };
        let label = names.get(1).map(|&label| label.to_owned());
        let limit = match names[..] {
            [] => given.flatten(),
            ["push"] | ["push", _] if self.saved.len() < MAX_DEPTH => {
                self.saved.push((label, self.at(index)));
                given.unwrap_or(self.at(index))
            }
            ["pop"] | ["pop", _] if given.is_none() => {
                let labelled = label.and_then(|label| {
                    self.saved.iter().rposition(|(it, _)| it.as_ref() == Some(&label))
                });
                self.saved.truncate(labelled.map_or(usize::MAX, |place| place + 1));
                self.saved.pop()?.1
            }
            _ => return None,
        };
        self.changes.push((index, limit));
        Some(())
    }
}
