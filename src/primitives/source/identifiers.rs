//! Where each identifier of a source is used.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::primitives::lexer::{Kind, Token};

const END: u32 = u32::MAX;

/// The identifiers, chained by their hashes. That takes one pass, and far less time than sorting.
#[derive(Debug)]
pub(super) struct Identifiers {
    /// The first token of each chain. There are a power of two.
    first: Vec<u32>,
    /// For each token, the next one in its chain.
    next: Vec<u32>,
}

impl Identifiers {
    pub fn new(text: &[u8], tokens: &[Token]) -> Self {
        let first = vec![END; (tokens.len() / 2).next_power_of_two()];
        let mut all = Self { first, next: vec![END; tokens.len()] };
        for (at, token) in tokens.iter().enumerate().rev() {
            if token.kind == Kind::Identifier {
                let chain = all.chain_of(&token.spelling(text));
                all.next[at] = std::mem::replace(&mut all.first[chain], at as u32);
            }
        }
        all
    }

    /// The tokens that may be spelt `name`, in order.
    pub fn like(&self, name: &[u8]) -> impl Iterator<Item = usize> + use<'_> {
        let token = |link: u32| (link != END).then_some(link as usize);
        let first = token(self.first[self.chain_of(name)]);
        std::iter::successors(first, move |&at| token(self.next[at]))
    }

    fn chain_of(&self, name: &[u8]) -> usize {
        FixedState::default().hash_one(name) as usize & (self.first.len() - 1)
    }
}
