use std::sync::Arc;

use rhai::plugin::*;
use rhai::{Array, Map};

use super::{Document, Span};
use crate::api::ScriptResult;
use crate::api::convert::{from_text, mismatch, or_unit, to_array};
use crate::primitives::source::{self, Liveness};

/// One of a document's branches.
#[derive(Clone)]
pub struct BranchHandle {
    document: Arc<Document>,
    index: usize,
}

impl BranchHandle {
    fn new(document: &Arc<Document>, index: usize) -> Self {
        Self { document: document.clone(), index }
    }

    fn get(&self) -> &source::Branch {
        &self.document.source.branches()[self.index]
    }

    fn others(&self, indexes: impl IntoIterator<Item = usize>) -> Array {
        to_array(indexes.into_iter().map(|index| Self::new(&self.document, index)))
    }
}

fn liveness(span: &Span, assumptions: &Arc<source::Assumptions>) -> Liveness {
    let source = &span.document.source;
    source
        .branch_at(span.tokens.start)
        .map_or(Liveness::Certain, |at| source.liveness(assumptions)[at])
}

#[export_module(manifest)]
pub mod module {
    pub type Branch = BranchHandle;
    pub type Assumptions = Arc<source::Assumptions>;

    /// Macros to take as set (`true`) or not set (`false`). The key `*WORD*` stands for every
    /// macro that has `WORD` between its underscores. A number is the least that a macro is, where a
    /// condition compares it with a literal.
    #[rhai_fn(return_raw)]
    pub fn assume(macros: Map) -> ScriptResult<Assumptions> {
        let mut assumptions = source::Assumptions::default();
        for (name, value) in macros {
            match (value.as_bool(), value.as_int()) {
                (Ok(is_set), _) => assumptions.assume(&name, is_set),
                (_, Ok(least @ 0..)) => assumptions.assume_least(&name, least as u64),
                _ => return Err(mismatch("true, false or a number", &value)),
            }
        }
        Ok(Arc::new(assumptions))
    }

    /// The first branch of each `#if` that tests one of these macros, there or in an `#elif`.
    #[rhai_fn(global, pure)]
    pub fn conditionals_on(source: &mut Arc<Document>, macros: Assumptions) -> Array {
        let firsts = source.source.conditionals_on(&macros);
        to_array(firsts.into_iter().map(|index| BranchHandle::new(source, index)))
    }

    /// The branches that cannot be active under the assumptions, those of `#if 0` included.
    /// > source::parse("a.c", "#if V < 2\n#endif").dead_branches(source::assume(#{ V: 2 })).len // => 1
    #[rhai_fn(global, pure)]
    pub fn dead_branches(source: &mut Arc<Document>, assumptions: Assumptions) -> Array {
        let all = source.source.liveness(&assumptions);
        let dead = (0..all.len()).filter(|&index| all[index] == Liveness::Dead);
        to_array(dead.map(|index| BranchHandle::new(source, index)))
    }

    /// Whether the span lies in such a branch.
    /// > source::parse("a.c", "#if 0\nx").span.last.is_dead(source::assume(#{})) // => true
    #[rhai_fn(global, pure)]
    pub fn is_dead(span: &mut Span, assumptions: Assumptions) -> bool {
        liveness(span, &assumptions) == Liveness::Dead
    }

    /// Whether every branch around the span is active under the assumptions.
    /// > source::parse("a.c", "#if A\nx").span.last.is_certain(source::assume(#{})) // => false
    #[rhai_fn(global, pure)]
    pub fn is_certain(span: &mut Span, assumptions: Assumptions) -> bool {
        liveness(span, &assumptions) == Liveness::Certain
    }

    /// The branch that is the file's include guard, or `()`.
    #[rhai_fn(get = "guard", pure)]
    pub fn guard(source: &mut Arc<Document>) -> Dynamic {
        or_unit(source.source.guard().map(|index| BranchHandle::new(source, index)))
    }

    /// The innermost branch of an `#if` that holds the span or that its directive opens, or `()`.
    #[rhai_fn(get = "branch", pure)]
    pub fn branch(span: &mut Span) -> Dynamic {
        let index = span.document.source.branch_at(span.tokens.start);
        or_unit(index.map(|index| BranchHandle::new(&span.document, index)))
    }

    /// A number for that branch, from 1. Outside every `#if` but the include guard, 0.
    /// > [branch.body.scope, source::parse("b.h", "x").span.scope] // => [1, 0]
    #[rhai_fn(get = "scope", pure)]
    pub fn scope(span: &mut Span) -> i64 {
        let source = &span.document.source;
        let branch =
            source.branch_at(span.tokens.start).filter(|&index| Some(index) != source.guard());
        branch.map_or(0, |index| index as i64 + 1)
    }

    /// The `#if`, `#elif` or `#else` that opens the branch.
    #[rhai_fn(get = "directive", pure)]
    pub fn directive(branch: &mut Branch) -> Span {
        let tokens = &branch.get().directive;
        Span::of_tokens(&branch.document, tokens.start..tokens.end - 1)
    }

    /// All that the branch holds.
    #[rhai_fn(get = "body", pure)]
    pub fn body(branch: &mut Branch) -> Span {
        Span::of_tokens(&branch.document, branch.get().body.clone())
    }

    /// The branch around this one's `#if`, or `()`.
    /// > [branch.parent, branch.body.branch.directive.line] // => [(), 1]
    #[rhai_fn(get = "parent", pure)]
    pub fn parent(branch: &mut Branch) -> Dynamic {
        or_unit(branch.get().parent.map(|index| BranchHandle::new(&branch.document, index)))
    }

    /// Every branch of this one's `#if`, itself included.
    /// > [branch.directive.text, branch.body.text, branch.alternatives.len] // => ["#ifdef FAST", "fast();", 2]
    #[rhai_fn(get = "alternatives", pure)]
    pub fn alternatives(branch: &mut Branch) -> Array {
        branch.others(branch.document.source.alternatives(branch.index))
    }

    /// The branches of this one's `#if` that cannot be active under the assumptions.
    /// > branch.excluded(fast)[0].body.text // => "slow();"
    #[rhai_fn(global, pure)]
    pub fn excluded(branch: &mut Branch, assumptions: Assumptions) -> Array {
        branch.others(branch.document.source.excluded(branch.index, &assumptions))
    }

    /// The directive that opens the branch.
    #[rhai_fn(name = "to_string", name = "to_debug", global, pure)]
    pub fn to_string(branch: &mut Branch) -> ImmutableString {
        from_text(directive(branch).bytes())
    }
}
