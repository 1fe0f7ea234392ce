//! The instructions decoded so far, by their bytes. Most code repeats a few of them.

use foldhash::HashMap;

/// An instruction is a whole number of words of this size.
pub const WORD: usize = 4;

/// A cache that has this many nodes, in some 40 MB, starts afresh.
const MAX_NODES: usize = 400_000;

/// An instruction's size is unknown until it is decoded, so each word leads from a node to the next.
#[derive(Clone, Copy)]
enum Node {
    /// The number under which the next word is looked up.
    Unfinished(u32),
    /// Where the text is: its start, the end of its mnemonic, and its end.
    Finished([u32; 3]),
}

/// One instruction.
#[derive(Debug, Eq, PartialEq)]
pub struct Instruction<'a> {
    pub size: usize,
    pub mnemonic: &'a str,
    pub operands: &'a str,
}

#[derive(Default)]
pub struct Cache {
    nodes: HashMap<(u32, [u8; WORD]), Node>,
    text: String,
}

impl Cache {
    /// The instruction that `code` starts with. For a new one, `decode` gives the size and the text.
    #[inline]
    pub fn get(
        &mut self,
        code: &[u8],
        decode: impl FnOnce(&[u8]) -> Option<(usize, String)>,
    ) -> Option<Instruction<'_>> {
        let (size, places) = self.find(code).or_else(|| self.add(code, decode(code)?))?;
        let [start, middle, end] = places.map(|place| place as usize);
        Some(Instruction {
            size,
            mnemonic: &self.text[start..middle],
            operands: &self.text[middle..end],
        })
    }

    #[inline]
    fn find(&self, code: &[u8]) -> Option<(usize, [u32; 3])> {
        let mut parent = 0;
        for (index, word) in code.as_chunks().0.iter().enumerate() {
            match *self.nodes.get(&(parent, *word))? {
                Node::Unfinished(number) => parent = number,
                Node::Finished(places) => return Some((WORD * (index + 1), places)),
            }
        }
        None
    }

    fn add(&mut self, code: &[u8], (size, text): (usize, String)) -> Option<(usize, [u32; 3])> {
        let (words, []) = code[..size].as_chunks() else { return None };
        let (last, first_words) = words.split_last()?;
        if self.nodes.len() >= MAX_NODES || self.text.len() >= 64 * MAX_NODES {
            self.nodes.clear();
            self.text.clear();
        }
        let (mnemonic, operands) = text.split_once(char::is_whitespace).unwrap_or((&text, ""));
        let places = ["", mnemonic, operands.trim_start()].map(|part| {
            self.text.push_str(part);
            self.text.len() as u32
        });
        // When a long encoding fails, LLVM may read its first word as a short one with an invalid
        // operand, which it marks with a comment. Other words after that one may give another result.
        if !text.contains("/*") {
            let mut parent = 0;
            for word in first_words {
                let fresh = Node::Unfinished(self.nodes.len() as u32 + 1);
                if let Node::Unfinished(number) = self.nodes.entry((parent, *word)).or_insert(fresh)
                {
                    parent = *number;
                }
            }
            self.nodes.entry((parent, *last)).or_insert(Node::Finished(places));
        }
        Some((size, places))
    }
}
