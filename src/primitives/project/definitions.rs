//! The macros, constants and aliases that a source defines, as far as its tokens tell.

use std::sync::Arc;

use crate::primitives::lexer::Kind as TokenKind;
use crate::primitives::source::{Liveness, Source, Tokens};

/// A longer value is taken as unknown.
const MAX_VALUE_TOKENS: usize = 256;

/// The sorts of [`Definition`].
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Kind {
    /// A `#define`.
    Macro,
    /// An `#undef`.
    Undefined,
    /// A `const` or `constexpr` with a value, or an enumerator.
    Constant,
    /// A `typedef` or a `using`.
    Alias,
    /// A function with a body, outside any class.
    Function,
    /// A variable or a parameter, which matters because it hides a constant.
    Variable,
}

impl Kind {
    /// The name that scripts see.
    pub fn name(self) -> &'static str {
        match self {
            Self::Macro => "macro",
            Self::Undefined => "undefined",
            Self::Constant => "constant",
            Self::Alias => "alias",
            Self::Function => "function",
            Self::Variable => "variable",
        }
    }
}

/// One place where a name gets a meaning.
#[derive(Debug)]
pub struct Definition {
    /// The name.
    pub name: Arc<[u8]>,
    /// What it is.
    pub kind: Kind,
    /// A macro's parameters, with their brackets, or a constant's type.
    pub head: Box<[u8]>,
    /// A macro's body, a constant's value or an alias's type, if it is known.
    pub value: Option<Box<[u8]>>,
    /// The name of the class, enum or namespace around it.
    pub owner: Option<Arc<[u8]>>,
    /// Whether code elsewhere must name the owner too.
    pub is_member: bool,
    /// Its line.
    pub line: usize,
    /// Whether an `#if` may leave it out.
    pub is_conditional: bool,
    /// The tokens that can see it, from its name on.
    pub scope: Tokens,
}

/// The live definitions of a source, in order. Only `with_locals` are variables among them, and
/// what lies in functions.
pub fn scan(source: &Source, liveness: &[Liveness], with_locals: bool) -> Vec<Definition> {
    let file = Scope { end: source.tokens().len(), ..Scope::default() };
    let (found, outer, parameters, statement) = Default::default();
    let mut scanner =
        Scanner { source, liveness, with_locals, found, scope: file, outer, parameters, statement };
    scanner.code();
    for directive in source.directives() {
        scanner.directive(directive.clone());
    }
    scanner.found.sort_by_key(|definition| definition.scope.start);
    scanner.found
}

#[derive(Clone, Copy, Default, Eq, PartialEq)]
enum Braces {
    #[default]
    Namespace,
    Class,
    Enum,
    Block,
}

#[derive(Default)]
struct Scope {
    braces: Braces,
    end: usize,
    owner: Option<Arc<[u8]>>,
    /// The end of the innermost class or block, beyond which its names need their owner.
    seen_until: Option<usize>,
    /// The end of the parentheses or template parameters that are being read.
    nested_until: usize,
}

/// What the current statement has said so far.
#[derive(Default)]
struct Statement {
    /// The first of the words that make a type.
    start: usize,
    /// Its `typedef`, `namespace`, `enum` or `struct`.
    keyword: Option<usize>,
    /// The type of its first name, which those after a comma share.
    head: Option<Tokens>,
    /// The last enumerator that has a value, and how many have followed it.
    count: (Option<usize>, usize),
    /// Whether a directive interrupts it.
    is_broken: bool,
}

struct Scanner<'a> {
    source: &'a Source,
    liveness: &'a [Liveness],
    with_locals: bool,
    found: Vec<Definition>,
    scope: Scope,
    outer: Vec<Scope>,
    /// Those of `found` that end with the body which is yet to come.
    parameters: Vec<usize>,
    statement: Statement,
}

impl Scanner<'_> {
    fn is_one_of(&self, at: Option<usize>, words: &[&str]) -> bool {
        let spelling = at.map(|at| self.source.spelling(at));
        spelling.is_some_and(|spelling| words.iter().any(|word| *spelling == *word.as_bytes()))
    }

    fn is_name(&self, at: Option<usize>) -> bool {
        at.and_then(|at| self.source.kind(at)) == Some(TokenKind::Identifier)
    }

    fn text(&self, tokens: Tokens) -> Option<Box<[u8]>> {
        let is_short = tokens.len() <= MAX_VALUE_TOKENS;
        is_short.then(|| self.source.text()[self.source.offsets(tokens)].into())
    }

    fn add(&mut self, at: usize, kind: Kind, head: Box<[u8]>, value: Option<Box<[u8]>>) {
        let liveness = self.source.branch_at(at).map_or(Liveness::Certain, |it| self.liveness[it]);
        if liveness == Liveness::Dead {
            return;
        }
        let is_parameter = kind == Kind::Variable && at < self.scope.nested_until;
        self.parameters.extend(is_parameter.then_some(self.found.len()));
        self.found.push(Definition {
            name: self.source.spelling(at).into(),
            kind,
            head,
            value,
            owner: self.scope.owner.clone(),
            is_member: self.scope.seen_until.is_some(),
            line: self.source.lines().line(self.source.tokens()[at].start as usize),
            is_conditional: liveness != Liveness::Certain,
            scope: at..self.scope.seen_until.unwrap_or(usize::MAX),
        });
    }

    fn directive(&mut self, Tokens { start, end }: Tokens) {
        let (name, end) = (start + 2, end - 1);
        match &*self.source.spelling(start + 1) {
            _ if name >= end => {}
            b"undef" => self.add(name, Kind::Undefined, Box::default(), None),
            b"define" => {
                let is_function = self.source.is_punct(name + 1, b'(');
                let close = (name..end).find(|&at| self.source.is_punct(at, b')'));
                let close = close.filter(|_| is_function && self.source.is_joined(name + 1));
                let body = close.unwrap_or(name) + 1;
                let head = self.text(name + 1..body).unwrap_or_default();
                self.add(name, Kind::Macro, head, self.text(body..end));
            }
            _ => {}
        }
    }

    fn code(&mut self) {
        let (source, mut at) = (self.source, 0);
        while let Some(token) = source.tokens().get(at) {
            match (token.kind, token.first) {
                (TokenKind::DirectiveStart, _) => {
                    at = source.partner(at).unwrap_or(at);
                    (self.statement.start, self.statement.is_broken) = (at + 1, true);
                }
                (TokenKind::Identifier, _) => self.word(at),
                (TokenKind::Punct, b'(' | b'[') => match source.partner(at) {
                    Some(close) if !self.with_locals => at = close,
                    close => self.nest(close.unwrap_or(at)),
                },
                (TokenKind::Punct, b'{') => at = self.open(at),
                (TokenKind::Punct, b'}') if at == self.scope.end => {
                    self.scope = self.outer.pop().unwrap_or_default();
                    self.statement = Statement { start: at + 1, ..Statement::default() };
                }
                (TokenKind::Punct, b';') if at >= self.scope.nested_until => self.finish(at, at),
                (TokenKind::Punct, b':') if token.is_punct(b':') => self.statement.start = at + 1,
                _ => {}
            }
            at += 1;
        }
        // Directives belong to no scope.
        self.scope = Scope::default();
    }

    fn nest(&mut self, end: usize) {
        self.scope.nested_until = self.scope.nested_until.max(end);
    }

    /// Ends the statement at `at`. Its parameters are seen up to `end`.
    fn finish(&mut self, at: usize, end: usize) {
        for parameter in self.parameters.drain(..) {
            self.found[parameter].scope.end = end;
        }
        self.statement = Statement { start: at + 1, ..Statement::default() };
    }

    /// Enters the braces at `at`, or skips them. Returns the last token that is dealt with.
    fn open(&mut self, at: usize) -> usize {
        let source = self.source;
        let Some(end) = source.partner(at) else { return at };
        let (keyword, before) = (self.statement.keyword, source.previous(at));
        let is_qualified = self.is_one_of(before, &["const", "noexcept"]);
        let last = if is_qualified { before.and_then(|at| source.previous(at)) } else { before };
        let is_scoped = self.is_one_of(keyword.map(|at| at + 1), &["class", "struct"]);
        let braces = match keyword.map(|at| source.spelling(at)).as_deref() {
            _ if self.is_one_of(last, &[")", "="]) => Braces::Block,
            Some(b"namespace") => Braces::Namespace,
            Some(b"enum") => Braces::Enum,
            Some(_) => Braces::Class,
            None if last.and_then(|at| source.kind(at)) == Some(TokenKind::String) => {
                Braces::Namespace
            }
            None => Braces::Block,
        };
        if self.scope.seen_until.is_none() && self.is_one_of(last, &[")"]) {
            self.function(last.and_then(|close| source.previous(source.partner(close)?)));
        }
        self.finish(at, end);
        if braces == Braces::Block && !self.with_locals {
            self.statement.start = end + 1;
            return end;
        }
        let name = match braces {
            Braces::Namespace => last.filter(|&at| Some(at) != keyword),
            _ => keyword.map(|at| at + 1 + usize::from(is_scoped)),
        };
        let name = name.filter(|&at| self.is_name(Some(at)));
        let is_open = braces == Braces::Namespace || braces == Braces::Enum && !is_scoped;
        let outer = self.scope.owner.clone().filter(|_| is_open);
        let owner = match name.map(|at| Arc::from(source.spelling(at))) {
            own if is_open && braces == Braces::Enum => outer.or(own),
            own => own.or(outer),
        };
        let seen_until = if is_open { self.scope.seen_until } else { Some(end) };
        let scope = Scope { braces, end, owner, seen_until, nested_until: 0 };
        self.outer.push(std::mem::replace(&mut self.scope, scope));
        at
    }

    fn function(&mut self, name: Option<usize>) {
        let result = name.and_then(|at| self.source.previous(at));
        if let Some(at) = name.filter(|_| self.is_name(name))
            && (self.is_name(result) || self.is_one_of(result, &["*", "&", ">"]))
        {
            self.add(at, Kind::Function, Box::default(), None);
        }
    }

    fn word(&mut self, at: usize) {
        let is_nested = at < self.scope.nested_until;
        match &*self.source.spelling(at) {
            b"template" if self.source.is_punct(at + 1, b'<') => {
                let mut depth = 0;
                let close = (at + 1..).take(MAX_VALUE_TOKENS).find(|&at| {
                    depth += i32::from(self.source.is_punct(at, b'<'));
                    depth -= i32::from(self.source.is_punct(at, b'>'));
                    depth == 0
                });
                self.nest(close.unwrap_or(at));
            }
            b"namespace" | b"enum" | b"struct" | b"class" | b"union" if !is_nested => {
                self.statement.keyword.get_or_insert(at);
            }
            _ if self.scope.braces == Braces::Enum => self.enumerator(at),
            _ => self.declarator(at, is_nested),
        }
    }

    /// What follows the `=` or lies in the braces after the name at `at`.
    fn initialiser(&self, at: usize) -> Option<Box<[u8]>> {
        let source = self.source;
        let start = at + 1 + usize::from(source.is_punct(at + 1, b'='));
        if source.is_punct(start, b'{') {
            return self.text(start + 1..source.partner(start)?);
        }
        let mut units = std::iter::successors(Some(start), |&at| source.unit_end(at));
        let is_end = |&at: &usize| [b',', b';', b'}'].iter().any(|&end| source.is_punct(at, end));
        self.text(start..units.by_ref().take(MAX_VALUE_TOKENS).find(is_end)?)
    }

    fn enumerator(&mut self, at: usize) {
        if at < self.scope.nested_until || !self.is_one_of(self.source.previous(at), &["{", ","]) {
            return;
        }
        let value = if self.source.is_punct(at + 1, b'=') {
            (self.statement.count, self.statement.is_broken) = ((Some(at), 0), false);
            self.initialiser(at)
        } else {
            let (base, count) = self.statement.count;
            let base = base.map_or(b"0".into(), |at| self.source.spelling(at));
            let sum = [&*base, format!(" + {count}").as_bytes()].concat();
            (!self.statement.is_broken).then(|| sum.into())
        };
        self.statement.count.1 += 1;
        self.add(at, Kind::Constant, Box::default(), value);
    }

    fn declarator(&mut self, at: usize, is_nested: bool) {
        const BEFORE_OPERAND: &[&str] = &[
            "return",
            "else",
            "do",
            "case",
            "throw",
            "and",
            "or",
            "not",
            "xor",
            "namespace",
            "enum",
        ];
        let source = self.source;
        let ends: &[u8] = if is_nested { b"=;,){>:" } else { b"=;,{" };
        if !ends.iter().any(|&end| source.is_punct(at + 1, end)) {
            return;
        }
        let before = source.previous(at);
        let is_typedef = self.is_one_of(Some(self.statement.start), &["typedef"]) && !is_nested;
        // `a & b` is a declaration only if `a` is plainly a type.
        let is_reference = self.is_one_of(before, &["&"])
            && self.is_one_of(at.checked_sub(2), &["int", "unsigned", "const", "auto"]);
        let follows_type = self.is_name(before) && !self.is_one_of(before, BEFORE_OPERAND)
            || is_reference
            || is_typedef && self.is_one_of(before, &[">"]);
        let head = match &self.statement.head {
            Some(head) if !is_nested && self.is_one_of(before, &[","]) => head.clone(),
            _ if follows_type => self.statement.start.max(at.saturating_sub(MAX_VALUE_TOKENS))..at,
            _ => return,
        };
        if !is_nested {
            self.statement.head = Some(head.clone());
        }
        let has_value = source.is_punct(at + 1, b'=') || source.is_punct(at + 1, b'{');
        let is_constant =
            || head.clone().any(|at| self.is_one_of(Some(at), &["const", "constexpr"]));
        if self.is_one_of(before, &["using"]) {
            self.add(at, Kind::Alias, Box::default(), self.alias(at));
        } else if is_typedef && !has_value {
            self.add(at, Kind::Alias, Box::default(), self.text(head.start + 1..head.end));
        } else if has_value && !is_nested && !is_reference && is_constant() {
            self.add(at, Kind::Constant, self.plain_type(head), self.initialiser(at));
        } else if self.with_locals {
            self.add(at, Kind::Variable, Box::default(), None);
        }
    }

    fn alias(&self, at: usize) -> Option<Box<[u8]>> {
        let end = (at + 2..).take(MAX_VALUE_TOKENS).find(|&at| self.source.is_punct(at, b';'));
        self.text(at + 2..end.filter(|_| self.source.is_punct(at + 1, b'='))?)
    }

    /// The words of a constant's type, without those that leave its value as it is.
    fn plain_type(&self, head: Tokens) -> Box<[u8]> {
        const SPECIFIERS: &[&str] =
            &["static", "extern", "inline", "const", "constexpr", "auto", "bool"];
        let words = head.filter(|&at| !self.is_one_of(Some(at), SPECIFIERS));
        let words = words.map(|at| self.source.spelling(at)).filter(|word| !word.ends_with(b"__"));
        bstr::join(" ", words).into()
    }
}
