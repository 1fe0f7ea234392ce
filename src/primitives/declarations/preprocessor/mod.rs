//! Directives: which text counts, and which macros apply to it.

mod includes;
mod packing;

use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;

use self::includes::{Found, Includes};
pub(super) use self::packing::Packing;
use super::constant::{self, Scope};
use super::expander::{Definition, Expander};
use super::limits::{Limit, MAX_DEPTH, MAX_TEXT, check_problems};
use super::token::{Spellings, Symbol, Token, closing};
use super::{Error, Header, Macro, Options, Problem, ProblemKind, Span};
use crate::primitives::lexer::{self, Kind, Lexer};

/// The least that a file counts for, which bounds the number of includes too.
const MIN_FILE_COST: usize = 1 << 10;

/// A header whose files and macros are known, and the tokens that its declarations are in.
pub(super) struct Preprocessed {
    pub header: Header,
    pub tokens: Vec<Token>,
    pub spellings: Spellings,
    pub packing: Packing,
    /// What each of the header's macros stands for, if it is its own and takes no arguments.
    pub expansions: Vec<Vec<Token>>,
}

pub(super) fn run(path: &Path, text: Vec<u8>, options: &Options) -> Result<Preprocessed, Error> {
    let mut includes = Includes::new(options)?;
    let prelude = includes.add_supplied("<command line>", &options.prelude);
    let header = includes.add_header(path, text);
    let mut this = Preprocessor {
        includes,
        expander: Expander::new(),
        pending: Vec::new(),
        tokens: Vec::new(),
        pushed_macros: HashMap::default(),
        packing: Packing::default(),
        depth: 0,
        scanned: 0,
    };
    for file in [prelude, header] {
        let found = Found { file, next_search: 0 };
        let entered = this.enter(found, Span { file, start: 0, end: 0 });
        entered.map_err(|problem| Error::limit(problem, &this.includes.sources))?;
    }
    let Preprocessor { includes: Includes { sources, .. }, mut expander, tokens, packing, .. } =
        this;
    let mut definitions: Vec<_> = expander.definitions().cloned().collect();
    definitions.sort_unstable_by_key(|it| (it.span.file, it.span.start));
    let expansions = expander.expansions(definitions.iter().map(|it| {
        let (symbol, span) = (it.name, it.span);
        let name = Token { symbol, kind: Kind::Identifier, span, spaced: false, painted: false };
        (it.parameters.is_none() && sources.file(span).is_own).then_some(name)
    }));
    let macros = definitions.iter().map(|it| describe(it, &expander.spellings)).collect();
    let header = Header::new(sources, macros, expander.problems);
    Ok(Preprocessed { header, tokens, spellings: expander.spellings, packing, expansions })
}

fn describe(definition: &Definition, spellings: &Spellings) -> Macro {
    let text = |&symbol: &Symbol| spellings.text(symbol).into_owned();
    let body = definition.body.first().map(|first| first.span.to(definition.span));
    Macro {
        name: text(&definition.name),
        parameters: definition.parameters.as_ref().map(|names| names.iter().map(text).collect()),
        variadic: definition.variadic,
        body: body.unwrap_or(Span { start: definition.span.end, ..definition.span }),
        value: None,
        span: definition.span,
    }
}

struct Preprocessor<'a> {
    includes: Includes<'a>,
    expander: Expander,
    /// Text that is not expanded yet. It waits until a macro is about to change, so that a call's
    /// arguments can run across conditionals.
    pending: Vec<Token>,
    tokens: Vec<Token>,
    pushed_macros: HashMap<Symbol, Vec<Option<Rc<Definition>>>>,
    packing: Packing,
    depth: usize,
    scanned: usize,
}

/// An `#if` that is still open.
struct Conditional {
    span: Span,
    /// The current branch is being read.
    active: bool,
    /// No later branch can be read.
    settled: bool,
}

/// Progress through one file.
struct Reading {
    found: Found,
    conditionals: Vec<Conditional>,
    /// The macro of the `#ifndef` that opens the file.
    guard: Option<Symbol>,
    /// How many tokens and directives lie outside the branches of conditionals. An include guard
    /// has one, its `#ifndef`.
    outermost: usize,
}

impl Reading {
    #[inline]
    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.active)
    }
}

impl Preprocessor<'_> {
    /// Reads a file, which was asked for at `site`.
    fn enter(&mut self, found: Found, site: Span) -> Result<(), Problem> {
        if self.includes.is_spent(found.file, |guard| self.expander.definition(guard).is_some()) {
            return Ok(());
        }
        let text = self.includes.sources.0[found.file as usize].text.clone();
        self.scanned += text.len().max(MIN_FILE_COST);
        if self.depth == MAX_DEPTH {
            return Err(Limit::Depth("includes").at(site));
        }
        let lexer = Lexer::new(&text).ok().filter(|_| self.scanned <= MAX_TEXT);
        let lexer = lexer.ok_or_else(|| Limit::Text.at(site))?;
        self.depth += 1;
        self.scan(lexer, &text, found)?;
        self.depth -= 1;
        self.flush()
    }

    fn scan(&mut self, lexer: Lexer, text: &[u8], found: Found) -> Result<(), Problem> {
        let file = found.file;
        let mut reading = Reading { found, conditionals: Vec::new(), guard: None, outermost: 0 };
        let (mut comments, mut line) = (Vec::new(), Vec::new());
        let mut hash = Span::default();
        let mut previous_end = 0;
        for lexed in lexer {
            let lexer::Token { start, end, kind, .. } = lexed;
            let span = Span { file, start, end };
            match kind {
                Kind::Comment => comments.push(lexed.range()),
                Kind::DirectiveStart => hash = span,
                Kind::DirectiveEnd => {
                    self.directive(hash, &line, &mut reading)?;
                    check_problems(&self.expander.problems)?;
                    line.clear();
                }
                _ if lexed.in_directive || reading.is_active() => {
                    self.expander.spend(1, span)?;
                    let symbol = self.expander.spellings.intern(&lexed.spelling(text));
                    let spaced = std::mem::replace(&mut previous_end, end) != start;
                    let token = Token { symbol, kind, span, spaced, painted: false };
                    push(if lexed.in_directive { &mut line } else { &mut self.pending }, token);
                    let is_outermost = !lexed.in_directive && reading.conditionals.is_empty();
                    reading.outermost += usize::from(is_outermost);
                }
                _ => {}
            }
        }
        if let Some(last) = comments.last()
            && let comment @ [_, b'*', ..] = &text[last.clone()]
            && !comment[2..].ends_with(b"*/")
        {
            let span = Span { file, start: last.start as u32, end: last.start as u32 + 2 };
            self.expander.complain(span, "this comment never closes");
        }
        if let Some(open) = reading.conditionals.last() {
            self.expander.complain(open.span, "this conditional has no `#endif`");
        }
        self.includes.finish(file, comments, reading.guard.filter(|_| reading.outermost == 1));
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Problem> {
        let start = self.tokens.len();
        self.expander.expand(&self.pending, false, &mut self.tokens)?;
        self.pending.clear();
        if self.tokens[start..].iter().any(|token| token.symbol == Symbol::PRAGMA) {
            self.take_out_pragmas(start);
        }
        Ok(())
    }

    /// Obeys and removes each `_Pragma("…")` among the tokens from `start` on.
    fn take_out_pragmas(&mut self, start: usize) {
        let written = self.tokens.split_off(start);
        let mut rest = &written[..];
        while let Some(&token) = rest.split_off_first() {
            if token.symbol == Symbol::PRAGMA
                && let [open, text, close, after @ ..] = rest
                && open.is(b'(')
                && close.is(b')')
            {
                self.pack(&self.spellings().text(text.symbol).replace('"', ""), token.span);
                rest = after;
            } else {
                self.tokens.push(token);
            }
        }
    }

    /// Obeys the text of a pragma, if it is `pack`.
    fn pack(&mut self, pragma: &str, span: Span) {
        if let Some(arguments) = pragma.trim_start().strip_prefix("pack")
            && arguments.trim_start().starts_with('(')
            && self.packing.obey(arguments, self.tokens.len()).is_none()
        {
            self.expander.complain(span, "this `#pragma pack` is ignored, as GCC ignores it");
        }
    }

    fn spellings(&self) -> &Spellings {
        &self.expander.spellings
    }

    fn directive(&mut self, hash: Span, line: &[Token], at: &mut Reading) -> Result<(), Problem> {
        let Some((keyword, rest)) = line.split_first() else { return Ok(()) };
        let span = hash.to(rest.last().unwrap_or(keyword).span);
        at.outermost += usize::from(at.conditionals.is_empty());
        match self.expander.spellings.bytes(keyword.symbol) {
            name @ (b"if" | b"ifdef" | b"ifndef") => {
                let test = Test::named(name);
                if at.conditionals.is_empty() && test == Test::Undefined {
                    at.guard = rest.first().map(|name| name.symbol);
                }
                let active = at.is_active() && self.holds(test, rest, span, at.found)?;
                at.conditionals.push(Conditional {
                    span,
                    active,
                    settled: active || !at.is_active(),
                });
            }
            name @ (b"elif" | b"elifdef" | b"elifndef" | b"else") => {
                let test = Test::named(name);
                at.outermost += usize::from(at.conditionals.len() == 1);
                if let Some(open) = at.conditionals.last_mut() {
                    open.active = !open.settled && self.holds(test, rest, span, at.found)?;
                    open.settled |= open.active;
                } else {
                    self.expander.complain(span, "this branch has no `#if`");
                }
            }
            b"endif" if at.conditionals.is_empty() => {
                self.expander.complain(span, "this `#endif` has no `#if`");
            }
            b"endif" => _ = at.conditionals.pop(),
            _ if !at.is_active() => {}
            b"define" => match definition(rest, span) {
                Some(definition) => self.redefine(definition.name, Some(Rc::new(definition)))?,
                None => self.expander.complain(span, "this macro definition is malformed"),
            },
            b"undef" if !rest.is_empty() => self.redefine(rest[0].symbol, None)?,
            b"include" | b"import" => self.include(rest, span, at.found, false)?,
            b"include_next" => self.include(rest, span, at.found, true)?,
            b"pragma" => self.pragma(rest, span)?,
            b"error" => {
                let message = format!("the header stops here: {}", self.spellings().join(rest));
                let problem = Problem::new(ProblemKind::ErrorDirective, span, message);
                self.expander.problems.push(problem);
            }
            b"warning" | b"line" | b"ident" | b"sccs" | [b'0'..=b'9', ..] => {}
            _ => self.expander.complain(span, "this is not a directive of C"),
        }
        Ok(())
    }

    fn redefine(&mut self, name: Symbol, to: Option<Rc<Definition>>) -> Result<(), Problem> {
        self.flush()?;
        self.expander.set(name, to);
        Ok(())
    }

    fn pragma(&mut self, line: &[Token], span: Span) -> Result<(), Problem> {
        let spellings = &mut self.expander.spellings;
        let quoted = line.get(2).and_then(|name| unquote(spellings.bytes(name.symbol)));
        let name = quoted.map(<[u8]>::to_vec).map(|name| spellings.intern(&name));
        match (line.first().map(|word| spellings.bytes(word.symbol)), name) {
            (Some(b"once"), _) => self.includes.read_once(span.file),
            (Some(b"pack"), _) => {
                self.flush()?;
                self.pack(&self.spellings().join(line), span);
            }
            (Some(b"push_macro"), Some(name)) => {
                let definition = self.expander.definition(name).cloned();
                self.pushed_macros.entry(name).or_default().push(definition);
            }
            (Some(b"pop_macro"), Some(name)) => {
                if let Some(definition) = self.pushed_macros.get_mut(&name).and_then(Vec::pop) {
                    self.redefine(name, definition)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn include(
        &mut self,
        line: &[Token],
        span: Span,
        from: Found,
        next: bool,
    ) -> Result<(), Problem> {
        self.flush()?;
        let mut operand = Vec::new();
        self.expander.expand(line, false, &mut operand)?;
        let name = self.spellings().join(&operand);
        match self.includes.find(&name, from, next) {
            Ok(found) => self.enter(found, span)?,
            Err(message) => {
                let problem = Problem::new(ProblemKind::MissingInclude, span, message);
                self.expander.problems.push(problem);
            }
        }
        Ok(())
    }

    fn is_defined(&self, name: Symbol) -> bool {
        self.expander.definition(name).is_some()
            || matches!(name, Symbol::HAS_INCLUDE | Symbol::HAS_INCLUDE_NEXT)
    }

    fn holds(
        &mut self,
        test: Test,
        line: &[Token],
        span: Span,
        at: Found,
    ) -> Result<bool, Problem> {
        let defined = line.first().map(|name| self.is_defined(name.symbol));
        let holds = match test {
            Test::Always => Some(true),
            Test::Defined => defined,
            Test::Undefined => defined.map(|defined| !defined),
            Test::Expression => {
                let mut expanded = Vec::with_capacity(line.len());
                self.expander.expand(line, true, &mut expanded)?;
                let answered = self.answer_queries(&expanded, at);
                let value =
                    |it: Vec<_>| constant::evaluate(&it, self.spellings(), 0, &mut Condition);
                answered.and_then(value).map(|it| it != 0)
            }
        };
        if holds.is_none() {
            self.expander.complain(span, "cannot work out this condition");
        }
        Ok(holds == Some(true))
    }

    /// `rest`, with a 0 or a 1 for each `defined` and `__has_include`.
    fn answer_queries(&mut self, mut rest: &[Token], at: Found) -> Option<Vec<Token>> {
        let mut answered = Vec::with_capacity(rest.len());
        while let Some(&token) = rest.split_off_first() {
            let is_next = token.symbol == Symbol::HAS_INCLUDE_NEXT;
            if !(is_next || matches!(token.symbol, Symbol::DEFINED | Symbol::HAS_INCLUDE)) {
                answered.push(token);
                continue;
            }
            let close = closing(rest)?;
            let whole = rest.split_off(..=close)?;
            let operand = if close == 0 { whole } else { &whole[1..close] };
            let answer = match token.symbol {
                Symbol::DEFINED => self.is_defined(operand.first()?.symbol),
                _ => {
                    self.includes.find(&self.expander.spellings.join(operand), at, is_next).is_ok()
                }
            };
            let symbol = Symbol::of(b'0' + u8::from(answer));
            answered.push(Token { symbol, kind: Kind::Number, ..token });
        }
        Some(answered)
    }
}

/// The names that are left in an `#if`, which all mean 0.
struct Condition;

impl Scope<'_> for Condition {
    const INT_BITS: u8 = 64;

    fn value(&self, _name: Symbol) -> Option<i128> {
        Some(0)
    }
}

/// What a conditional directive asks of its line.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Test {
    Expression,
    Defined,
    Undefined,
    Always,
}

impl Test {
    fn named(directive: &[u8]) -> Self {
        match directive {
            b"else" => Self::Always,
            b"ifdef" | b"elifdef" => Self::Defined,
            b"ifndef" | b"elifndef" => Self::Undefined,
            _ => Self::Expression,
        }
    }
}

/// Appends `token`, and joins the two halves in which the lexer gives `>>`.
#[inline]
fn push(tokens: &mut Vec<Token>, token: Token) {
    match tokens.last_mut() {
        Some(last) if token.is(b'>') && last.is(b'>') && !token.spaced => {
            *last = Token { symbol: Symbol::SHIFT_RIGHT, span: last.span.to(token.span), ..*last };
        }
        _ => tokens.push(token),
    }
}

fn unquote(text: &[u8]) -> Option<&[u8]> {
    text.strip_prefix(b"\"")?.strip_suffix(b"\"")
}

/// The macro that the rest of a `#define` line describes.
pub(super) fn definition(line: &[Token], span: Span) -> Option<Definition> {
    let (name, mut body) = line.split_first().filter(|(name, _)| name.is_name())?;
    let (mut parameters, mut variadic) = (None, false);
    if body.first().is_some_and(|open| open.is(b'(') && !open.spaced) {
        let close = closing(body)?;
        let names = parameters.insert(Vec::new());
        for parameter in body[1..close].split(|token| token.is(b',')).filter(|_| close > 1) {
            let first = parameter.first().filter(|_| !variadic)?;
            variadic = parameter.last()?.symbol == Symbol::ELLIPSIS;
            names.push(match parameter.len() - usize::from(variadic) {
                0 => Symbol::VA_ARGS,
                1 if first.is_name() => first.symbol,
                _ => return None,
            });
        }
        body = &body[close + 1..];
    }
    Some(Definition { parameters, variadic, body: body.to_vec(), name: name.symbol, span })
}
