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
    /// The number of the mnemonic, and where the operands start and end in the text.
    Finished([u32; 3]),
}

/// One instruction.
#[derive(Debug, Eq, PartialEq)]
pub struct Instruction<'a> {
    pub size: usize,
    /// An index into [`Cache::mnemonics`].
    pub mnemonic: usize,
    pub operands: &'a str,
}

#[derive(Default)]
pub struct Cache {
    nodes: HashMap<(u32, [u8; WORD]), Node>,
    text: String,
    mnemonics: Vec<String>,
    numbers: HashMap<String, usize>,
}

impl Cache {
    /// Every mnemonic that has a number.
    pub fn mnemonics(&self) -> &[String] {
        &self.mnemonics
    }

    /// The number of `mnemonic`.
    pub fn number(&mut self, mnemonic: &str) -> usize {
        self.numbers.get(mnemonic).copied().unwrap_or_else(|| {
            self.numbers.insert(mnemonic.into(), self.mnemonics.len());
            self.mnemonics.push(mnemonic.into());
            self.mnemonics.len() - 1
        })
    }

    /// The instruction that `code` starts with. For a new one, `decode` gives the size and the text.
    #[inline]
    pub fn get(
        &mut self,
        code: &[u8],
        decode: impl FnOnce(&[u8]) -> Option<(usize, String)>,
    ) -> Option<Instruction<'_>> {
        let (size, places) = self.find(code).or_else(|| self.add(code, decode(code)?))?;
        let [mnemonic, start, end] = places.map(|place| place as usize);
        Some(Instruction { size, mnemonic, operands: &self.text[start..end] })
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
        let start = self.text.len();
        self.text.push_str(operands.trim_start());
        let places = [self.number(mnemonic), start, self.text.len()].map(|place| place as u32);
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
