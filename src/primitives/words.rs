//! Bytes as little-endian 32-bit words, such as machine code that is not decoded.

use std::hash::{BuildHasher, Hasher};

use foldhash::quality::FixedState;

use super::bytes::{RELEASE_STEP, release};

const WORD: usize = 4;

/// The offset of each word whose bits under `mask` are `value`.
pub fn find(data: &[u8], mask: u32, value: u32) -> Vec<usize> {
    let words = data.as_chunks::<WORD>().0.iter().enumerate();
    let found = words.filter(|(_, word)| u32::from_le_bytes(**word) & mask == value);
    found.map(|(index, _)| index * WORD).collect()
}

/// For the stretch of `data` from each of the rising `starts` to the next, its length without the
/// words at its end that are among `padding`. The first word stays. `None` if it is not in `data`.
pub fn unpadded_lens(data: &[u8], starts: &[usize], padding: &[u32]) -> Vec<Option<usize>> {
    let mut released = 0;
    let len = |pair: &[usize]| {
        let stretch = data.get(pair[0]..pair[1])?;
        // A few bytes of each stretch would bring a whole mapped file into memory.
        if pair[0] > released + RELEASE_STEP {
            release(&data[released..pair[0]]);
            released = pair[0];
        }
        let words = stretch.get(WORD..).unwrap_or_default().as_rchunks::<WORD>().1.iter().rev();
        let spare = words.take_while(|word| padding.contains(&u32::from_le_bytes(**word)));
        Some(stretch.len() - WORD * spare.count())
    };
    starts.windows(2).map(len).collect()
}

/// A hash of `data` that ignores what the words at the offsets `holes` hold. It tells runs apart,
/// but is no defence against a forger, and may differ in another build.
pub fn digest(data: &[u8], mut holes: Vec<usize>) -> u64 {
    holes.sort_unstable();
    let mut hasher = FixedState::default().build_hasher();
    let mut start = 0;
    for hole in holes.into_iter().filter(|&hole| hole < data.len()).chain([data.len()]) {
        hasher.write_usize(hole);
        hasher.write(data.get(start..hole).unwrap_or_default());
        start = hole + WORD;
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_aligned_words_are_found() {
        assert_eq!(find(b"a..zxa..za.za--za", 0xff00_00ff, 0x7a00_0061), [0, 12]);
    }

    #[test]
    fn a_digest_sees_every_byte_but_those_in_holes() {
        let of = |data: &[u8]| digest(data, vec![8, usize::MAX, 4, 4]);
        let data = *b"0123456789abcdef";
        for at in 0..data.len() {
            let mut changed = data;
            changed[at] ^= 1;
            assert_eq!(of(&changed) == of(&data), (4..12).contains(&at), "byte {at}");
        }
    }
}
