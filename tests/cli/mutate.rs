//! Seeded damage to good files, for the tests that no input makes a command crash.

use fastrand::Rng;

use crate::support::Run;

/// Bytes at the edges of lengths, signs, UTF-8 and msgpack's markers.
const EDGES: [u8; 8] = [0, 1, 0x7f, 0x80, 0x91, 0xc0, 0xc3, 0xff];

/// `count` copies of a text with pieces cut, repeated or moved, and with `words` spliced in so
/// that the damage reaches past the first check of a format.
pub fn damaged_texts(original: &[u8], words: &[&str], count: usize) -> Vec<Vec<u8>> {
    copies(original, count, 6, |bytes, random| {
        let start = random.usize(..=bytes.len());
        let piece = start..bytes.len().min(start + random.usize(..24));
        let (replaced, new) = match random.u8(..6) {
            0 => (piece, vec![]),
            1 => (start..start, vec![random.choice(EDGES).unwrap()]),
            2 => {
                let elsewhere = random.usize(..=bytes.len());
                (elsewhere..elsewhere, bytes[piece].to_vec())
            }
            3 => (piece, random.choice(words).unwrap().as_bytes().to_vec()),
            _ => (start..start, random.choice(words).unwrap().as_bytes().to_vec()),
        };
        bytes.splice(replaced, new);
    })
}

/// `count` copies of a binary with bytes overwritten, so that most of its offsets still hold.
pub fn damaged_binaries(original: &[u8], count: usize) -> Vec<Vec<u8>> {
    copies(original, count, 30, |bytes, random| {
        bytes[random.usize(..original.len())] = random.choice(EDGES).unwrap();
    })
}

/// The copies are the same on every run. `RHOC_FUZZ_SEED=N` gives others, for a longer search.
fn copies(
    original: &[u8],
    count: usize,
    most_changes: usize,
    change: impl Fn(&mut Vec<u8>, &mut Rng),
) -> Vec<Vec<u8>> {
    let seed = std::env::var("RHOC_FUZZ_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut random = Rng::with_seed(seed);
    let copy = |_| {
        let mut bytes = original.to_vec();
        for _ in 0..random.usize(1..=most_changes) {
            change(&mut bytes, &mut random);
        }
        bytes
    };
    (0..count).map(copy).collect()
}

impl Run {
    /// Asserts that any failure was put down to the input, and not to a fault in rhoc or its scripts.
    #[track_caller]
    pub fn survives(self) -> Self {
        let fault = ["[script", "panicked"].iter().any(|sign| self.stderr.contains(sign));
        assert!(self.status <= 2 && !fault, "exit status {}:\n{}", self.status, self.stderr);
        self
    }
}
