//! The branches of `#if`, `#elif` and `#else`.

use std::sync::OnceLock;

use super::{Kind, Source, Tokens};

/// One branch of a conditional.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The directive that opens it.
    pub directive: Tokens,
    /// The tokens up to the directive that closes it.
    pub body: Tokens,
    /// The branch around the whole conditional.
    pub parent: Option<usize>,
    /// The conditional's first branch.
    pub first: usize,
    /// The conditional's branch after this one.
    pub next: Option<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Branches {
    /// In the order of their directives.
    all: Vec<Branch>,
    /// For each directive, the innermost branch that is open after it.
    open_after: Vec<Option<usize>>,
    guard: OnceLock<Option<usize>>,
}

impl Branches {
    fn new(source: &Source) -> Self {
        let Self { mut all, mut open_after, guard } = Self::default();
        let mut open: Option<usize> = None;
        for directive in source.directives() {
            let index = all.len();
            let branch = |parent, first| Branch {
                directive: directive.clone(),
                body: directive.end..source.tokens().len(),
                parent,
                first,
                next: None,
            };
            match (&*source.spelling(directive.start + 1), open) {
                (b"if" | b"ifdef" | b"ifndef", _) => {
                    all.push(branch(open, index));
                    open = Some(index);
                }
                (b"elif" | b"elifdef" | b"elifndef" | b"else", Some(previous)) => {
                    all[previous].body.end = directive.start;
                    all[previous].next = Some(index);
                    all.push(branch(all[previous].parent, all[previous].first));
                    open = Some(index);
                }
                (b"endif", Some(last)) => {
                    all[last].body.end = directive.start;
                    open = all[last].parent;
                }
                _ => {}
            }
            open_after.push(open);
        }
        Self { all, open_after, guard }
    }
}

impl Source {
    fn branch_table(&self) -> &Branches {
        self.branches.get_or_init(|| Branches::new(self))
    }

    /// Every branch, in the order of their directives.
    pub fn branches(&self) -> &[Branch] {
        &self.branch_table().all
    }

    /// The innermost branch whose body holds `at`, or that the directive at `at` opens.
    pub fn branch_at(&self, at: usize) -> Option<usize> {
        let started = self.directives.partition_point(|directive| directive.start <= at);
        self.branch_table().open_after[started.checked_sub(1)?]
    }

    /// All the branches of the conditional that `branch` belongs to.
    pub fn alternatives(&self, branch: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(self.branches()[branch].first), |&at| self.branches()[at].next)
    }

    /// The file's include guard: a first branch that tests for a macro and defines it at once, with
    /// only directives outside it.
    pub fn guard(&self) -> Option<usize> {
        *self
            .branch_table()
            .guard
            .get_or_init(|| (!self.branches().is_empty() && self.is_guard(0)).then_some(0))
    }

    fn is_guard(&self, branch: usize) -> bool {
        let Branch { directive, body, parent: None, next: None, .. } = &self.branches()[branch]
        else {
            return false;
        };
        let is_name =
            |at: &usize| self.kind(*at) == Some(Kind::Identifier) || self.is_punct(*at, b'!');
        let words: Vec<_> = directive.clone().filter(is_name).map(|at| self.spelling(at)).collect();
        let words: Vec<&[u8]> = words.iter().map(|word| &**word).collect();
        let ([b"ifndef", name] | [b"if", b"!", b"defined", name]) = words[..] else { return false };
        let mut outside = self.tokens[..directive.start].iter().chain(&self.tokens[body.end..]);
        *self.spelling(body.start + 1) == *b"define"
            && *self.spelling(body.start + 2) == *name
            // `#ifndef N`, `#define N 4`, `#endif` gives a default, and guards nothing.
            && self.directive_at(body.start).is_some_and(|define| define.end < body.end)
            && outside.all(|token| token.in_directive)
    }
}
