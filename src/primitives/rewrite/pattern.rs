//! Patterns: tokens with holes, such as `f($a, $rest...)`.

use bytes::Bytes;

use super::Error;
use crate::primitives::lexer::{Kind, Syntax};
use crate::primitives::source::{ASSIGNMENT, Binding, POSTFIX, PREFIX, Source};

/// One step of a pattern.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum Element {
    Literal(Box<[u8]>),
    /// `$name`: one or more tokens, up to a comma or a semicolon.
    One(usize),
    /// `$name...`: any number of tokens.
    Many(usize),
}

/// A sequence of tokens to look for. White space and comments do not matter.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    syntax: Syntax,
    /// A hole before the first literal, which matches one operand.
    pub(super) leading: Option<usize>,
    /// The rest, which starts with a literal.
    pub(super) elements: Vec<Element>,
    /// How tightly the loosest operator outside brackets binds, if there is one.
    pub(super) binding: Option<Binding>,
    /// Whether it has a `<` or a `>` that can only be an operator, since it lacks the other.
    pub(super) compares: bool,
    /// For each hole, the loosest operator that it can hold and still be its neighbours' operand.
    pub(super) floors: Vec<Binding>,
    names: Vec<String>,
}

impl Pattern {
    /// Parses a pattern for C-family source.
    pub fn new(text: &str) -> Result<Self, Error> {
        Self::with_syntax(text, Syntax::C)
    }

    /// Parses a pattern in any language. In CMake, `$name` is one item, and needs no token after it.
    pub fn with_syntax(text: &str, syntax: Syntax) -> Result<Self, Error> {
        let refuse = |reason: &str| Error::Rule(format!("the pattern `{text}` {reason}"));
        let source = Source::with_syntax(Bytes::copy_from_slice(text.as_bytes()), syntax)
            .map_err(|_| refuse("is too long"))?;
        let mut pattern = Self {
            text: text.into(),
            syntax,
            leading: None,
            binding: loosest_operator(&source),
            compares: has_lone_angle(&source),
            floors: Vec::new(),
            elements: Vec::new(),
            names: Vec::new(),
        };
        for (at, token) in source.tokens().iter().enumerate() {
            let spelling = source.spelling(at);
            let is_bracket = token.kind == Kind::Punct && b"()[]{}".contains(&token.first)
                || token.kind == Kind::Open;
            match (pattern.elements.last_mut(), &*spelling) {
                _ if token.kind == Kind::DirectiveEnd => {}
                _ if is_bracket && source.partner(at).is_none() || spelling.is_empty() => {
                    return Err(refuse("has an unpaired bracket"));
                }
                (_, [b'$', name @ ..]) if token.kind == Kind::Word && !name.is_empty() => {
                    let (name, element): (_, fn(_) -> _) = match name.strip_suffix(b"...") {
                        Some(name) => (name, Element::Many),
                        None => (name, Element::One),
                    };
                    let hole = pattern.hole_or_new(&String::from_utf8_lossy(name));
                    pattern.elements.push(element(hole));
                }
                _ if syntax == Syntax::Cmake => {
                    pattern.elements.push(Element::Literal(spelling.into()))
                }
                (Some(last @ &mut Element::One(hole)), b"...") if source.is_joined(at) => {
                    *last = Element::Many(hole)
                }
                (Some(Element::One(_) | Element::Many(_)), [b'$', _, ..]) => {
                    return Err(refuse("has two holes with no token between them"));
                }
                (_, [b'$', name @ ..]) if !name.is_empty() => {
                    let hole = pattern.hole_or_new(&String::from_utf8_lossy(name));
                    pattern.floors[hole] = pattern.floors[hole].max(floor(&source, at));
                    pattern.elements.push(Element::One(hole));
                }
                _ => pattern.elements.push(Element::Literal(spelling.into())),
            }
        }
        match pattern.elements[..] {
            [Element::Literal(_), ..] => {}
            [_, _, ..] if syntax == Syntax::Cmake => {
                return Err(refuse("cannot start with a hole"));
            }
            [Element::One(hole), _, ..] => {
                pattern.leading = Some(hole);
                pattern.elements.remove(0);
            }
            [Element::Many(_), _, ..] => return Err(refuse("cannot start with a `...` hole")),
            _ => return Err(refuse("needs a token that is not a hole")),
        }
        Ok(pattern)
    }

    fn hole_or_new(&mut self, name: &str) -> usize {
        self.hole(name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.floors.push(ASSIGNMENT);
            self.names.len() - 1
        })
    }

    /// The pattern as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the holes, in order of first use.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The index of the hole `$name`.
    pub fn hole(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    pub(super) fn is_variadic(&self, hole: usize) -> bool {
        self.elements.contains(&Element::Many(hole))
    }

    /// The first literal, by which a pass finds the pattern.
    pub(super) fn anchor(&self) -> &[u8] {
        match self.elements.first() {
            Some(Element::Literal(spelling)) => spelling,
            _ => &[],
        }
    }

    /// The first literal as a CMake command would be spelt, if that differs and it could be one.
    pub(super) fn command_anchor(&self) -> Option<Vec<u8>> {
        let could_be_command = self.syntax == Syntax::Cmake && self.is_one_token();
        could_be_command
            .then(|| self.anchor().to_ascii_lowercase())
            .filter(|lower| lower != self.anchor())
    }

    /// Whether the tokens after the first can tell the pattern from others, by their exact spelling.
    pub(super) fn is_phrase(&self) -> bool {
        self.syntax == Syntax::C && self.elements.len() > 1 && self.anchor() != b","
    }

    /// Whether the pattern is one token and nothing else.
    pub(super) fn is_one_token(&self) -> bool {
        self.leading.is_none() && self.elements.len() == 1
    }
}

/// The binding of the loosest binary operator outside brackets.
fn loosest_operator(pattern: &Source) -> Option<Binding> {
    let outside = std::iter::successors(pattern.unit_end(0), |&at| pattern.unit_end(at));
    outside.filter_map(|at| operator(pattern, at)).min()
}

fn has_lone_angle(pattern: &Source) -> bool {
    let find = |byte| (0..pattern.tokens().len()).find(|&at| pattern.is_punct(at, byte));
    find(b'<').xor(find(b'>')).is_some_and(|at| operator(pattern, at).is_some())
}

/// The loosest operator that the hole at `at` can hold.
fn floor(pattern: &Source, at: usize) -> Binding {
    let left = match at.checked_sub(1).and_then(|before| operator(pattern, before)) {
        Some(binding) if binding > ASSIGNMENT => binding + 1,
        _ if pattern.prefix_start(at).is_some() => PREFIX,
        _ => ASSIGNMENT,
    };
    let right = match &*pattern.spelling(at + 1) {
        b"." | b"->" | b"[" => POSTFIX,
        // The name of a function may be an operator, or follow the `*` of its result.
        b"(" => PREFIX,
        _ => operator(pattern, at + 1).unwrap_or(ASSIGNMENT),
    };
    left.max(right)
}

fn operator(pattern: &Source, at: usize) -> Option<Binding> {
    // Without a space, these are the brackets of a template or a launch.
    let first = if pattern.is_joined(at) && pattern.is_punct(at - 1, b'>') { at - 1 } else { at };
    let is_bracket =
        matches!(&*pattern.spelling(first), b"<" | b">" | b"<<") && pattern.is_joined(first);
    // At the end of a pattern, `*` and `&` are part of a type.
    let is_binary = pattern.syntax() == Syntax::C && !is_bracket && at + 1 < pattern.tokens().len();
    pattern.binary_binding(at).filter(|_| is_binary)
}
