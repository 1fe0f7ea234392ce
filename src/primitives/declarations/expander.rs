//! Macro expansion, as in section 6.10.3 of the C standard, with GNU's variadic forms.

use std::rc::Rc;

use super::limits::{Limit, MAX_DEPTH, MAX_MACRO_TOKENS, MAX_TOKENS};
use super::token::{Spellings, Symbol, Token, closing};
use super::{Problem, ProblemKind, Span};
use crate::primitives::lexer::{Kind, Lexer};

/// A token counts once more for each time that it is this long.
const TOKEN_BYTES: usize = 8;

/// A `#define`.
#[derive(Debug)]
pub(super) struct Definition {
    /// `None` for an object-like macro.
    pub parameters: Option<Vec<Symbol>>,
    /// Whether the last parameter takes all remaining arguments.
    pub variadic: bool,
    pub body: Vec<Token>,
    pub name: Symbol,
    pub span: Span,
}

#[derive(Clone, Default)]
struct Slot {
    definition: Option<Rc<Definition>>,
    expanding: bool,
}

/// The macros that are defined at this point, and the means to apply them.
pub(super) struct Expander {
    pub spellings: Spellings,
    pub problems: Vec<Problem>,
    /// Indexed by symbol.
    slots: Vec<Slot>,
    work: usize,
    depth: usize,
}

/// Tokens still to be scanned: the results of macros, innermost last, and then the text.
struct Input<'a> {
    results: Vec<(Symbol, std::vec::IntoIter<Token>)>,
    text: &'a [Token],
}

/// One call of a macro.
struct Call<'a> {
    definition: &'a Definition,
    span: Span,
    arguments: Vec<Vec<Token>>,
    /// Each argument with its own macros expanded, once that is needed.
    expanded: Vec<Option<Vec<Token>>>,
}

impl Expander {
    pub fn new() -> Self {
        let spellings = Spellings::new();
        Self { spellings, problems: Vec::new(), slots: Vec::new(), work: 0, depth: 0 }
    }

    #[inline]
    pub fn definition(&self, name: Symbol) -> Option<&Rc<Definition>> {
        self.slots.get(name.index())?.definition.as_ref()
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Rc<Definition>> {
        self.slots.iter().filter_map(|slot| slot.definition.as_ref())
    }

    pub fn set(&mut self, name: Symbol, definition: Option<Rc<Definition>>) {
        if self.slots.len() <= name.index() {
            self.slots.resize(self.spellings.len(), Slot::default());
        }
        self.slots[name.index()].definition = definition;
    }

    pub fn complain(&mut self, span: Span, message: impl Into<String>) {
        self.problems.push(Problem::new(ProblemKind::Preprocessor, span, message));
    }

    /// Appends `text` to `out` with every macro replaced. In a condition, the operand of `defined`
    /// is left as it is.
    pub fn expand(
        &mut self,
        text: &[Token],
        in_condition: bool,
        out: &mut Vec<Token>,
    ) -> Result<(), Problem> {
        let mut input = Input { results: Vec::new(), text };
        let mut after_defined = false;
        while let Some(token) = self.next(&mut input) {
            let definition = self.definition(token.symbol);
            let Some(definition) = definition.filter(|_| !token.painted && !after_defined).cloned()
            else {
                after_defined = in_condition
                    && (token.symbol == Symbol::DEFINED || after_defined && token.is(b'('));
                out.push(token);
                if !in_condition && input.results.is_empty() {
                    // Most text names no macro, and is copied in runs.
                    let plain =
                        input.text.iter().take_while(|it| self.definition(it.symbol).is_none());
                    out.extend(input.text.split_off(..plain.count()).unwrap_or_default());
                }
                continue;
            };
            let Some(mut call) = self.call(&definition, token, &mut input)? else {
                out.push(token);
                continue;
            };
            let mut result = Vec::with_capacity(definition.body.len());
            self.substitute(&definition.body, &mut call, &mut result)?;
            result.retain(|token| token.symbol != Symbol::NOTHING);
            if let Some(first) = result.first_mut() {
                first.spaced = token.spaced;
            }
            self.slots[token.symbol.index()].expanding = true;
            input.results.push((token.symbol, result.into_iter()));
        }
        Ok(())
    }

    /// What each of `names` stands for now. It is nothing for `None`, and for one that is malformed
    /// or passes a limit: a macro that is never used harms no header.
    pub fn expansions(&mut self, names: impl Iterator<Item = Option<Token>>) -> Vec<Vec<Token>> {
        let (mut spent, problems) = (0, self.problems.len());
        let expansion = |name: Option<Token>| {
            let (name, mut out) = (name.filter(|_| spent <= MAX_TOKENS)?, Vec::new());
            self.work = MAX_TOKENS - MAX_MACRO_TOKENS;
            if self.expand(&[name], false, &mut out).is_err() {
                (self.depth, spent) = (0, spent + MAX_MACRO_TOKENS);
                self.slots.iter_mut().for_each(|slot| slot.expanding = false);
                return None;
            }
            spent += self.work + MAX_MACRO_TOKENS - MAX_TOKENS;
            Some(out)
        };
        let expansions = names.map(expansion).map(Option::unwrap_or_default).collect();
        self.problems.truncate(problems);
        expansions
    }

    /// The next token, after leaving the macros whose results are used up.
    #[inline]
    fn peek(&mut self, input: &mut Input) -> Option<Token> {
        while let Some((name, rest)) = input.results.last() {
            if let Some(&token) = rest.as_slice().first() {
                return Some(token);
            }
            self.slots[name.index()].expanding = false;
            input.results.pop();
        }
        input.text.first().copied()
    }

    #[inline]
    fn next(&mut self, input: &mut Input) -> Option<Token> {
        let mut token = self.peek(input)?;
        match input.results.last_mut() {
            Some((_, rest)) => _ = rest.next(),
            None => input.text = &input.text[1..],
        }
        token.painted |= self.slots.get(token.symbol.index()).is_some_and(|slot| slot.expanding);
        Some(token)
    }

    /// Counts `work` tokens towards the limit.
    #[inline]
    pub fn spend(&mut self, work: usize, span: Span) -> Result<(), Problem> {
        self.work += work;
        if self.work > MAX_TOKENS { Err(Limit::Tokens.at(span)) } else { Ok(()) }
    }

    fn weight(&self, tokens: &[Token]) -> usize {
        tokens.iter().map(|token| 1 + self.spellings.bytes(token.symbol).len() / TOKEN_BYTES).sum()
    }

    /// Takes the arguments that follow `name`. Gives `None` if this is no valid call.
    fn call<'a>(
        &mut self,
        definition: &'a Definition,
        name: Token,
        input: &mut Input,
    ) -> Result<Option<Call<'a>>, Problem> {
        let mut call = Call { definition, span: name.span, arguments: vec![], expanded: vec![] };
        let Some(parameters) = &definition.parameters else { return Ok(Some(call)) };
        if !self.peek(input).is_some_and(|token| token.is(b'(')) {
            return Ok(None);
        }
        self.next(input);
        let (mut depth, mut argument) = (0, Vec::new());
        loop {
            self.spend(1, name.span)?;
            let Some(token) = self.next(input) else {
                self.complain(name.span, "the arguments of this macro never close");
                return Ok(None);
            };
            let takes_rest = definition.variadic && call.arguments.len() + 1 == parameters.len();
            if depth == 0 && token.is(b')') {
                call.span = call.span.to(token.span);
                break;
            } else if depth == 0 && token.is(b',') && !takes_rest {
                call.arguments.push(std::mem::take(&mut argument));
            } else {
                depth += i32::from(token.is(b'(')) - i32::from(token.is(b')'));
                argument.push(token);
            }
        }
        if !(parameters.is_empty() && call.arguments.is_empty() && argument.is_empty()) {
            call.arguments.push(argument);
        }
        if definition.variadic && call.arguments.len() + 1 == parameters.len() {
            call.arguments.push(Vec::new());
        }
        let (expected, given) = (parameters.len(), call.arguments.len());
        if expected != given {
            self.complain(call.span, format!("this macro takes {expected} arguments, not {given}"));
            return Ok(None);
        }
        call.expanded = vec![None; given];
        Ok(Some(call))
    }

    /// Appends `body` to `out` with the arguments of `call` put in. An empty operand of `##` leaves
    /// a [`Symbol::NOTHING`].
    fn substitute(
        &mut self,
        mut body: &[Token],
        call: &mut Call,
        out: &mut Vec<Token>,
    ) -> Result<(), Problem> {
        let definition = call.definition;
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        let parameter = |token: &Token| parameters.iter().position(|&name| name == token.symbol);
        let mut pasting = false;
        while let Some(written) = body.split_off_first() {
            let token = Token { span: call.span, ..*written };
            let start = out.len();
            if token.symbol == Symbol::PASTE {
                pasting = start > 0;
                continue;
            } else if token.is(b'#')
                && let Some(index) = body.first().and_then(parameter)
            {
                body = &body[1..];
                out.push(self.stringify(&call.arguments[index], token)?);
            } else if let Some(index) = parameter(&token) {
                let is_rest = definition.variadic && index + 1 == parameters.len();
                if pasting && is_rest && out[start - 1].is(b',') {
                    // In GNU C, `, ## __VA_ARGS__` pastes nothing but drops a needless comma.
                    out.truncate(start - usize::from(call.arguments[index].is_empty()));
                    out.extend(&call.arguments[index]);
                    self.spend(self.weight(&call.arguments[index]) + 1, call.span)?;
                    pasting = false;
                    continue;
                } else if pasting || body.first().is_some_and(|next| next.symbol == Symbol::PASTE) {
                    out.extend(&call.arguments[index]);
                } else {
                    out.extend(self.expanded_argument(call, index)?);
                }
            } else if definition.variadic
                && token.symbol == Symbol::VA_OPT
                && let Some(close) = closing(body).filter(|&close| close > 0)
            {
                if !self.expanded_argument(call, parameters.len() - 1)?.is_empty() {
                    self.nested(call.span, |this| this.substitute(&body[1..close], call, out))?;
                }
                body = &body[close + 1..];
            } else {
                out.push(token);
            }
            if out.len() <= start {
                out.push(Token { symbol: Symbol::NOTHING, ..token });
            }
            self.spend(
                self.weight(out.get(start..).unwrap_or_default()) + parameters.len() / 16,
                call.span,
            )?;
            if let Some(first) = out.get_mut(start) {
                first.spaced = token.spaced;
                if std::mem::take(&mut pasting) {
                    let right = out.remove(start);
                    out[start - 1] = self.paste(out[start - 1], right, call.span)?;
                }
            }
        }
        Ok(())
    }

    fn nested(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        if self.depth == MAX_DEPTH {
            return Err(Limit::Depth("macro calls").at(span));
        }
        self.depth += 1;
        work(self)?;
        self.depth -= 1;
        Ok(())
    }

    fn expanded_argument<'a>(
        &mut self,
        call: &'a mut Call,
        index: usize,
    ) -> Result<&'a [Token], Problem> {
        if call.expanded[index].is_none() {
            let out = call.expanded[index].insert(Vec::new());
            self.nested(call.span, |this| this.expand(&call.arguments[index], false, out))?;
        }
        Ok(call.expanded[index].as_deref().unwrap_or_default())
    }

    fn stringify(&mut self, argument: &[Token], hash: Token) -> Result<Token, Problem> {
        let length = argument.iter().map(|token| self.spellings.bytes(token.symbol).len()).sum();
        self.spend(length, hash.span)?;
        let text = self.spellings.join(argument).replace('\\', r"\\").replace('"', "\\\"");
        let symbol = self.spellings.intern(format!("\"{text}\"").as_bytes());
        Ok(Token { symbol, kind: Kind::String, ..hash })
    }

    fn paste(&mut self, left: Token, right: Token, span: Span) -> Result<Token, Problem> {
        let text = [left, right].map(|token| self.spellings.bytes(token.symbol)).concat();
        self.spend(text.len(), span)?;
        let first = Lexer::new(&text).ok().and_then(|mut lexer| lexer.next());
        let kind = first.map_or(Kind::Other, |token| token.kind);
        Ok(Token { symbol: self.spellings.intern(&text), kind, span, painted: false, ..left })
    }
}
