//! Declarations at file scope, and recovery from those that cannot be read.

mod attributes;
mod declarators;
mod keywords;
mod specifiers;
mod tags;
mod values;

use self::attributes::Attribute;
use self::declarators::Declarator;
use self::keywords::{KEYWORDS, Keyword};
use self::specifiers::Specifiers;
use super::limits::{Limit, MAX_DECLARED, MAX_DEPTH, check_problems};
use super::preprocessor::{Packing, Preprocessed};
use super::token::{Spellings, Symbol, Token, nesting};
use super::{Error, Function, Header, Problem, ProblemKind, Shape, Span, Type};
use crate::primitives::lexer::Kind;

/// What a declaration counts for besides its name and type.
const DECLARATION_SIZE: usize = 256;

/// What a function counts for on top of that, since scripts make the most of functions.
const FUNCTION_SIZE: usize = 256;

type Parsed<T> = Result<T, Problem>;

/// What a name stands for at file scope.
#[derive(Clone, Copy, Default)]
enum Meaning {
    #[default]
    Nothing,
    Keyword(Keyword),
    Type(Type),
    /// Its value, and the enum if that is its type, as `int` otherwise is.
    Constant(Option<i128>, Option<Type>),
    /// An index into [`Header::functions`].
    Function(usize),
}

struct Parser<'a> {
    header: Header,
    spellings: &'a Spellings,
    /// All that the preprocessor gave.
    whole: &'a [Token],
    packing: Packing,
    /// Whether `__aarch64__` is defined. Otherwise the rules are those of x86-64.
    is_arm: bool,
    /// What is being read: the whole, or an operand in a constant expression.
    tokens: &'a [Token],
    at: usize,
    depth: usize,
    /// The size of the declarations so far.
    declared: usize,
    /// Indexed by symbol.
    meanings: Vec<Meaning>,
    /// Tags have names of their own. The values index [`Header::tags`].
    tags: foldhash::HashMap<Symbol, usize>,
    /// The attributes that have been read and that no declaration has claimed yet.
    attributes: Vec<Attribute<'a>>,
}

pub(super) fn run(
    Preprocessed { header, tokens, mut spellings, packing, expansions }: Preprocessed,
) -> Result<Header, Error> {
    let spelled =
        KEYWORDS.iter().flat_map(|(names, it)| names.split(' ').map(move |name| (name, *it)));
    let keywords: Vec<_> =
        spelled.map(|(name, it)| (spellings.intern(name.as_bytes()), it)).collect();
    let mut meanings = vec![Meaning::Nothing; spellings.len()];
    for (symbol, keyword) in keywords {
        meanings[symbol.index()] = Meaning::Keyword(keyword);
    }
    let (tags, attributes) = Default::default();
    let (spellings, tokens) = (&spellings, &tokens[..]);
    let mut parser = Parser {
        is_arm: header.macro_names.contains("__aarch64__"),
        header,
        spellings,
        whole: tokens,
        packing,
        tokens,
        at: 0,
        depth: 0,
        declared: 0,
        meanings,
        tags,
        attributes,
    };
    parser.declarations().map_err(|problem| Error::limit(problem, &parser.header.sources))?;
    parser.evaluate_macros(&expansions);
    Ok(parser.header)
}

impl<'a> Parser<'a> {
    /// Reads all the tokens. Only a limit is an error.
    fn declarations(&mut self) -> Parsed<()> {
        while self.at < self.tokens.len() {
            let start = self.at;
            match self.declaration() {
                Ok(()) => {}
                Err(problem) if problem.kind == ProblemKind::Limit => return Err(problem),
                Err(problem) => self.recover(start, problem),
            }
            check_problems(&self.header.problems)?;
        }
        Ok(())
    }

    /// Counts a function, a typedef or a member, of `size` besides its name, towards the limit.
    fn spend(&mut self, name: Option<Token>, size: usize, span: Span) -> Parsed<()> {
        let name = name.map_or(0, |name| self.spellings.bytes(name.symbol).len());
        self.declared += DECLARATION_SIZE + name + size;
        if self.declared > MAX_DECLARED { Err(Limit::Declared.at(span)) } else { Ok(()) }
    }

    fn declaration(&mut self) -> Parsed<()> {
        let start = self.at;
        self.attributes.clear();
        while matches!(self.keyword(), Some(Keyword::Ignored)) {
            self.at += 1;
        }
        if self.take(b';') || self.skip_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        if self.take(b';') {
            return Ok(());
        }
        let shared_attributes = self.attributes.len();
        loop {
            self.attributes.truncate(shared_attributes);
            let declarator = self.declarator(specifiers.ty)?;
            let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
            let label = self.label()?;
            let span = self.span_from(start);
            let has_body = self.peek_is(b'{') && self.header.signature(declarator.ty).is_some();
            if has_body {
                self.bracketed()?;
            } else if self.take(b'=') {
                self.expression()?;
            }
            if !(has_body || self.peek_is(b',') || self.peek_is(b';')) {
                return Err(self.expected("`;`"));
            }
            let declared = Declared { name, label, has_body, span };
            self.record(&specifiers, &declarator, declared)?;
            if has_body || !self.take(b',') {
                self.take(b';');
                return Ok(());
            }
        }
    }

    /// Skips a static assertion or a block of assembly, if one comes next.
    fn skip_assertion(&mut self) -> Parsed<bool> {
        if !matches!(self.keyword(), Some(Keyword::StaticAssert | Keyword::Asm)) {
            return Ok(false);
        }
        self.at += 1;
        self.bracketed()?;
        self.expect(b';').map(|()| true)
    }

    /// Reads an `asm("name")` and the attributes after it, if one comes next.
    fn label(&mut self) -> Parsed<Option<String>> {
        if !matches!(self.keyword(), Some(Keyword::Asm)) {
            return Ok(None);
        }
        self.at += 1;
        let strings = self.bracketed()?.iter().filter(|token| token.kind == Kind::String);
        let label = strings.map(|token| self.text(token).replace('"', "")).collect();
        self.read_attributes()?;
        Ok(Some(label))
    }

    fn record(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        declared: Declared,
    ) -> Parsed<()> {
        let Declared { name, span, .. } = declared;
        let ty = declarator.ty;
        let mut resolved = self.header.resolve(ty);
        if specifiers.is_typedef {
            let request = self.request_for_type(0);
            let mut alignment = request.and_then(|it| it.alignment);
            if request.is_none() || self.retypes(0) {
                let layout = request.and(self.retyped_layout(ty, 0));
                resolved = self.header.add_type_with(Shape::Opaque(self.text(&name)), layout);
            } else {
                alignment = alignment.or(self.header.typedef_alignment(ty));
            }
            self.spend(Some(name), self.attributes.len(), name.span)?;
            let named = self.header.add_typedef(self.text(&name), ty, resolved, alignment, span);
            self.meanings[name.symbol.index()] = Meaning::Type(named);
        } else if self.header.signature(ty).is_some() {
            let attributes: usize =
                self.attributes.iter().map(|it| size_of::<String>() + it.name.len()).sum();
            self.spend(
                Some(name),
                FUNCTION_SIZE + self.header.size(resolved) + attributes,
                name.span,
            )?;
            self.record_function(resolved, declared);
        }
        Ok(())
    }

    fn record_function(&mut self, ty: Type, Declared { name, label, has_body, span }: Declared) {
        let attributes =
            self.attributes.iter().map(|it| String::from_utf8_lossy(it.name).into_owned());
        let (name_span, attributes) = (name.span, attributes.collect());
        let new =
            Function { name: self.text(&name), label, ty, attributes, has_body, name_span, span };
        let Meaning::Function(index) = self.meanings[name.symbol.index()] else {
            self.meanings[name.symbol.index()] = Meaning::Function(self.header.functions.len());
            return self.header.functions.push(new);
        };
        let known = &self.header.functions[index];
        let moves_home = !self.header.owns(known.name_span) && self.header.owns(name_span);
        let says_more = self.header.signature(ty).is_some_and(|it| it.has_prototype)
            && (moves_home || self.header.signature(known.ty).is_some_and(|it| !it.has_prototype));
        let known = &mut self.header.functions[index];
        if says_more {
            known.ty = ty;
        }
        if moves_home {
            (known.name_span, known.span) = (name_span, span);
        }
        known.has_body |= has_body;
        known.label = known.label.take().or(new.label);
        known.attributes.extend(new.attributes);
    }

    /// Skips the declaration that starts at `start`, and reports it if it touches the header itself.
    fn recover(&mut self, start: usize, mut problem: Problem) {
        let (mut braces, mut is_body) = (0, false);
        let rest = &self.tokens[start..];
        let is_last = |(index, token): (usize, &Token)| {
            if token.is(b'{') && braces == 0 {
                is_body = index > 0 && rest[index - 1].is(b')');
            }
            braces += brace_nesting(token);
            // What was read once is never read again, which keeps the time linear.
            let is_end = braces < 0 || braces == 0 && (token.is(b';') || token.is(b'}') && is_body);
            is_end && start + index >= self.at
        };
        let skipped = rest.iter().enumerate().position(is_last).map_or(rest, |last| &rest[..=last]);
        (self.at, self.depth) = (start + skipped.len(), 0);
        if let Some(own) = skipped.iter().find(|token| self.header.owns(token.span)) {
            if !self.header.owns(problem.span) {
                problem.span = own.span;
            }
            self.header.problems.push(problem);
        }
    }

    /// The limit that `#pragma pack` sets at `token`.
    fn pack_at(&self, token: &Token) -> Option<u64> {
        self.packing.at(self.whole.element_offset(token)?)
    }

    fn peek(&self) -> Option<&'a Token> {
        self.tokens.get(self.at)
    }

    fn peek_is(&self, byte: u8) -> bool {
        self.is_at(0, byte)
    }

    fn is_at(&self, ahead: usize, byte: u8) -> bool {
        self.tokens.get(self.at + ahead).is_some_and(|token| token.is(byte))
    }

    fn meaning(&self, token: &Token) -> Meaning {
        self.meanings[token.symbol.index()]
    }

    /// The keyword that comes next, if one does.
    fn keyword(&self) -> Option<Keyword> {
        match self.meaning(self.peek()?) {
            Meaning::Keyword(keyword) => Some(keyword),
            _ => None,
        }
    }

    fn take(&mut self, byte: u8) -> bool {
        let found = self.peek_is(byte);
        self.at += usize::from(found);
        found
    }

    fn take_name(&mut self) -> Option<Token> {
        let name = self.peek().filter(|token| token.is_name() && self.keyword().is_none())?;
        self.at += 1;
        Some(*name)
    }

    fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.take(byte) { Ok(()) } else { Err(self.expected(&format!("`{}`", byte as char))) }
    }

    fn text(&self, token: &Token) -> String {
        self.spellings.text(token.symbol).into_owned()
    }

    /// The span from the token at `start` to the last one taken.
    fn span_from(&self, start: usize) -> Span {
        self.tokens[start].span.to(self.tokens[self.at - 1].span)
    }

    /// A problem at the next token.
    fn problem(&self, message: String) -> Problem {
        let span = self.peek().or(self.tokens.last()).map(|token| token.span);
        Problem::new(ProblemKind::Declaration, span.unwrap_or_default(), message)
    }

    fn expected(&self, what: &str) -> Problem {
        self.problem(match self.peek() {
            Some(token) => format!("expected {what}, found `{}`", self.text(token)),
            None => format!("expected {what}, found the end of the header"),
        })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deepen()?;
        let result = read(self)?;
        self.depth -= 1;
        Ok(result)
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(self.problem(format!("this type nests more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    /// Takes a pair of brackets, and gives what lies between them.
    fn bracketed(&mut self) -> Parsed<&'a [Token]> {
        if self.peek().is_none_or(|token| nesting(token) != 1) {
            return Err(self.expected("`(`"));
        }
        let rest = &self.tokens[self.at..];
        let (mut brackets, mut braces) = (0, 0);
        let stop = rest.iter().position(|token| {
            brackets += nesting(token);
            braces += brace_nesting(token);
            brackets == 0 || braces <= 0 && (token.is(b';') || token.is(b'}') && rest[0].is(b'{'))
        });
        let Some(close) = stop.filter(|_| brackets == 0) else {
            let problem = self.problem("this bracket never closes".into());
            self.at += stop.unwrap_or(rest.len());
            return Err(problem);
        };
        self.at += close + 1;
        Ok(&rest[1..close])
    }

    /// Takes the tokens up to the next comma, semicolon, attribute or closing bracket.
    fn expression(&mut self) -> Parsed<&'a [Token]> {
        let start = self.at;
        while let Some(token) = self.peek()
            && !(token.is(b',') || token.is(b';') || nesting(token) < 0)
            && !matches!(self.keyword(), Some(Keyword::Attribute))
        {
            if nesting(token) > 0 { _ = self.bracketed()? } else { self.at += 1 }
        }
        if self.at == start {
            Err(self.expected("a value"))
        } else {
            Ok(&self.tokens[start..self.at])
        }
    }
}

/// What a declaration says of one name, besides its type.
struct Declared {
    name: Token,
    label: Option<String>,
    has_body: bool,
    span: Span,
}

fn brace_nesting(token: &Token) -> isize {
    isize::from(token.is(b'{')) - isize::from(token.is(b'}'))
}
