//! Which bracket closes which.

use super::{Kind, Source, Tokens};

const NONE: u32 = u32::MAX;

/// For each token, its partner if it is a matched bracket, and the open bracket around it.
#[derive(Debug)]
pub(super) struct Brackets {
    partner: Vec<u32>,
    parent: Vec<u32>,
}

/// The conditionals around a token. Only one branch of each is compiled, so each starts afresh.
#[derive(Default)]
struct Conditionals(Vec<Conditional>);

/// The innermost open bracket `before` an `#if`, and `after` the last of its branches to change that.
struct Conditional {
    before: u32,
    after: u32,
}

impl Conditionals {
    /// The innermost open bracket after a directive, given the one before it.
    fn step(&mut self, keyword: &[u8], top: u32) -> u32 {
        match (keyword, self.0.last_mut()) {
            (b"if" | b"ifdef" | b"ifndef", _) => {
                self.0.push(Conditional { before: top, after: top });
                top
            }
            (b"elif" | b"elifdef" | b"elifndef" | b"else", Some(open)) if top != open.before => {
                open.after = top;
                open.before
            }
            (b"endif", _) => {
                self.0.pop().filter(|open| top == open.before).map_or(top, |open| open.after)
            }
            _ => top,
        }
    }
}

impl Brackets {
    /// A directive counts as a pair of brackets, so that a macro's body cannot close the code's.
    fn new(source: &Source) -> Self {
        let tokens = source.tokens();
        let mut partner = vec![NONE; tokens.len()];
        let mut parent = Vec::with_capacity(tokens.len());
        let mut top = NONE;
        let mut conditionals = Conditionals::default();
        for (at, token) in (0..).zip(tokens) {
            if token.kind == Kind::DirectiveStart {
                top = conditionals.step(&source.spelling(at as usize + 1), top);
            }
            let opener = match (token.kind, token.first) {
                (Kind::Punct, b'(' | b'[' | b'{') | (Kind::DirectiveStart | Kind::Open, _) => {
                    parent.push(std::mem::replace(&mut top, at));
                    continue;
                }
                (Kind::Punct, b')') => b'(',
                (Kind::Punct, b']') => b'[',
                (Kind::Punct, b'}') => b'{',
                (Kind::DirectiveEnd, _) => b'#',
                // The lexer has paired these already.
                (Kind::Close, _) => tokens[top as usize].first,
                _ => {
                    parent.push(top);
                    continue;
                }
            };
            // Two `#if`s may each open a call that is closed once. The end of a block or of a
            // directive gives up on whatever is still open inside it.
            let gives_up_on =
                |open: u8| open != opener && open != b'#' && matches!(opener, b'{' | b'#');
            while top != NONE && gives_up_on(tokens[top as usize].first) {
                top = parent[top as usize];
            }
            if top != NONE && tokens[top as usize].first == opener {
                (partner[top as usize], partner[at as usize]) = (at, top);
                top = parent[top as usize];
            }
            parent.push(top);
        }
        Self { partner, parent }
    }
}

impl Source {
    fn brackets(&self) -> &Brackets {
        self.brackets.get_or_init(|| Brackets::new(self))
    }

    /// The bracket that pairs with the one at `at`. The two ends of a directive pair too.
    pub fn partner(&self, at: usize) -> Option<usize> {
        self.brackets().partner.get(at).filter(|&&to| to != NONE).map(|&to| to as usize)
    }

    /// How deeply the pairs of brackets in `tokens` nest.
    pub fn depth(&self, tokens: Tokens) -> usize {
        let steps = tokens.filter_map(|at| Some(if self.partner(at)? > at { 1 } else { -1 }));
        let depths = steps.scan(0usize, |depth, step| {
            *depth = depth.saturating_add_signed(step);
            Some(*depth)
        });
        depths.max().unwrap_or(0)
    }

    /// The tokens of code before `at`, nearest first, but no round or square bracket that closes
    /// there, nor anything back to where it opens. There are none within a directive.
    pub fn outer_before(&self, at: usize) -> impl Iterator<Item = usize> {
        let before = std::iter::successors(self.previous(at), |&at| self.previous(at));
        // Counting, unlike `partner`, takes the nearest of two branches that open one call.
        let mut depth = 0usize;
        before.take_while(|&at| !self.tokens[at].in_directive).filter(move |&at| {
            match (self.tokens[at].kind, self.tokens[at].first) {
                (Kind::Punct, b')' | b']') => depth += 1,
                (Kind::Punct, b'(' | b'[') if depth > 0 => depth -= 1,
                _ => return depth == 0,
            }
            false
        })
    }

    /// The innermost pair of brackets around `at`, within its directive if it is in one.
    pub fn enclosing(&self, at: usize) -> Option<Tokens> {
        let open = *self.brackets().parent.get(at).filter(|&&open| open != NONE)? as usize;
        let close = self.partner(open).unwrap_or(self.tokens.len() - 1);
        (self.tokens[open].kind != Kind::DirectiveStart).then_some(open..close + 1)
    }
}
