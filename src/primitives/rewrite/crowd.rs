//! Patterns that share their first token with many others, told apart by the tokens after it.

use foldhash::HashMap;

use super::pattern::{Element, Pattern};
use crate::primitives::lexer::is_word_byte;
use crate::primitives::source::Source;

/// A tree of the literals that patterns have before their first hole.
#[derive(Debug, Default)]
pub(super) struct Crowd {
    /// The patterns whose leading literals end here.
    rules: Vec<u32>,
    /// More of them, by a word that each needs in the brackets around its first hole.
    by_word: HashMap<Box<[u8]>, Vec<u32>>,
    /// The index in `longer` for each literal that can come next.
    next: HashMap<Box<[u8]>, usize>,
    longer: Vec<Crowd>,
}

/// So many literals tell real patterns apart, and keep the tree shallow.
const MAX_DEPTH: usize = 32;

impl Crowd {
    pub fn add(&mut self, pattern: &Pattern, rule: u32) {
        let (mut node, mut rest, mut open) = (self, &pattern.elements[..], 0);
        while let [Element::Literal(literal), after @ ..] = rest
            && pattern.elements.len() - rest.len() < MAX_DEPTH
            // The comma before a `...` hole need not be there.
            && !matches!((&**literal, after), (b",", [Element::Many(_), ..]))
        {
            let index = *node.next.entry(literal.clone()).or_insert(node.longer.len());
            if index == node.longer.len() {
                node.longer.push(Self::default());
            }
            (node, rest, open) = (&mut node.longer[index], after, open + nesting(literal));
        }
        match last_word_inside(rest).filter(|_| open > 0) {
            Some(word) => node.by_word.entry(word.into()).or_default().push(rule),
            None => node.rules.push(rule),
        }
    }

    /// The rules that could match from the token at `at`, in no order and perhaps repeated.
    pub fn candidates(&self, source: &Source, mut at: usize) -> Vec<u32> {
        let (mut node, mut found) = (self, Vec::new());
        while let Some(&index) = node.next.get(&*source.spelling(at)) {
            (node, at) = (&node.longer[index], at + 1);
            found.extend(&node.rules);
            if node.by_word.is_empty() {
                continue;
            }
            match source.enclosing(at).filter(|group| group.len() < node.by_word.len()) {
                Some(group) => found.extend(
                    group.filter_map(|at| node.by_word.get(&*source.spelling(at))).flatten(),
                ),
                None => found.extend(node.by_word.values().flatten()),
            }
        }
        found
    }
}

fn nesting(literal: &[u8]) -> i32 {
    i32::from(matches!(literal, b"(" | b"[" | b"{"))
        - i32::from(matches!(literal, b")" | b"]" | b"}"))
}

/// The last name, number or string among `elements`, up to a bracket that they did not open.
fn last_word_inside(elements: &[Element]) -> Option<&[u8]> {
    let (mut depth, mut word) = (0, None);
    for element in elements {
        let Element::Literal(literal) = element else { continue };
        depth += nesting(literal);
        if depth < 0 {
            break;
        }
        if literal.iter().copied().any(is_word_byte) {
            word = Some(&**literal);
        }
    }
    word
}
