//! Names before `::`, which are swapped on their way to the parser. Every position holds.
//!
//! - Rhai takes a write lock to read `global::NAME`. A thread that finds it taken sleeps, and panics
//!   at the fifth miss. The parser gets `"NAME".global`, a property that locks for reading.
//! - Rhai looks an alias up among the imports of all callers, and in a closure theirs come first.
//!   So each alias gets a suffix that no other script has.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use memchr::memmem;
use rhai::{
    AST, Dynamic, Engine, EvalAltResult, FuncRegistration, Module, NativeCallContext, ParseError,
    Position, Scope, Token,
};
use xxhash_rust::xxh3::xxh3_64;

use super::ScriptResult;
use crate::primitives::lexer::is_word_byte;

const GLOBAL: &str = "global";

thread_local! {
    /// The state of the text that this thread is parsing.
    static SWAPPER: RefCell<Option<Swapper>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Swapper {
    /// Where each path starts, and the name after its `::`. The parser cannot look ahead for us.
    paths: VecDeque<(Position, String)>,
    /// What the next tokens become, last first.
    pending: Vec<Token>,
    /// What the suffixes are made from.
    owner: String,
    /// Each alias in scope with its suffix, and how many braces were open at its `import`.
    aliases: Vec<(String, usize)>,
    depth: usize,
    /// Whether `import` came after the last `export`, the other statement with an `as`.
    is_in_import: bool,
    follows_as: bool,
}

/// Lets the parser of `engine` make the swaps that [`compile`] asks for.
pub fn install(engine: &mut Engine) {
    engine.on_parse_token(|token, position, _| {
        SWAPPER.with_borrow_mut(|swapper| match swapper {
            Some(swapper) => swapper.swap(token, position),
            None => token,
        })
    });
}

/// Adds the property that stands for `global::`.
pub fn register(methods: &mut Module) {
    let read = |context: NativeCallContext, name: &str| -> ScriptResult<Dynamic> {
        let constants = context.global_runtime_state().constants.as_ref();
        let value = constants.and_then(|all| all.read().ok()?.get(name).cloned());
        let missing =
            || EvalAltResult::ErrorVariableNotFound(format!("{GLOBAL}::{name}"), Position::NONE);
        Ok(value.ok_or_else(missing)?.into_read_only())
    };
    FuncRegistration::new_getter(GLOBAL).with_volatility(true).set_into_module(methods, read);
}

/// Compiles `text`, in which the variables of `scope` count as defined. Its aliases are shared only
/// with texts of the same `owner`.
pub fn compile(engine: &Engine, scope: &Scope, text: &str, owner: &str) -> Result<AST, ParseError> {
    let swapper = |paths| Swapper { paths, owner: owner.into(), ..Swapper::default() };
    SWAPPER.set(paths(text).map(swapper));
    let parsed = engine.compile_with_scope(scope, text);
    SWAPPER.take();
    parsed
}

/// An alias as its script spells it.
pub fn without_suffix(alias: &str) -> &str {
    alias.split_once('$').map_or(alias, |(written, _)| written)
}

/// Lets importers reach what `module` imports as `module::alias::name`.
pub fn restore_aliases(module: &mut Module) {
    let suffixed = module.iter_sub_modules().filter(|(alias, _)| alias.contains('$'));
    let suffixed: Vec<_> = suffixed.map(|(alias, it)| (alias.to_owned(), it.clone())).collect();
    for (alias, inner) in suffixed {
        module.set_sub_module(without_suffix(&alias), inner).set_sub_module(alias, Arc::default());
    }
}

/// Keeps what `module` imports under an alias to itself. Rhai would otherwise list each function
/// again in every module that leads to it, and once for each way there.
pub fn hide_imports(module: &mut Module) {
    let aliases: Vec<_> = module.iter_sub_modules().map(|(alias, _)| alias.to_owned()).collect();
    // An import with no alias is there for its methods, which importers get too.
    for alias in aliases.into_iter().filter(|alias| !alias.is_empty()) {
        module.set_sub_module(alias, Arc::default());
    }
}

impl Swapper {
    fn swap(&mut self, token: Token, position: Position) -> Token {
        let is_alias = std::mem::replace(&mut self.follows_as, token == Token::As);
        match &token {
            _ if let Some(swap) = self.pending.pop() => return swap,
            Token::Identifier(name) if is_alias && self.is_in_import => {
                return self.declare(name, position);
            }
            Token::Identifier(name) => return self.start_path(name, position).unwrap_or(token),
            Token::Import => self.is_in_import = true,
            Token::Export => self.is_in_import = false,
            Token::LeftBrace | Token::MapStart => self.depth += 1,
            Token::RightBrace => {
                self.depth = self.depth.saturating_sub(1);
                self.aliases.retain(|(_, depth)| *depth <= self.depth);
            }
            _ => {}
        }
        token
    }

    fn declare(&mut self, alias: &str, position: Position) -> Token {
        // The pieces that are typed at a prompt have one top level.
        let place = if self.depth == 0 { Position::NONE } else { position };
        let suffix = xxh3_64(format!("{} {place}", self.owner).as_bytes());
        let unique = format!("{alias}${suffix:016x}");
        self.aliases.push((unique.clone(), self.depth));
        identifier(&unique)
    }

    fn start_path(&mut self, name: &str, position: Position) -> Option<Token> {
        // No token starts at those that lay in a string or a comment.
        while self.paths.pop_front_if(|(start, _)| *start < position).is_some() {}
        let (_, member) = self.paths.pop_front_if(|(start, _)| *start == position)?;
        if name == GLOBAL && !member.is_empty() {
            self.pending = vec![identifier(GLOBAL), Token::Period];
            return Some(Token::StringConstant(Box::new(member.into())));
        }
        let (unique, _) = self.aliases.iter().rfind(|(it, _)| without_suffix(it) == name)?;
        Some(identifier(unique))
    }
}

fn identifier(name: &str) -> Token {
    Token::Identifier(Box::new(name.into()))
}

/// The start of each path in `text`, and its second name. `None` past the 16 bits of a position.
fn paths(text: &str) -> Option<VecDeque<(Position, String)>> {
    let is_word = |c: char| u8::try_from(c).is_ok_and(is_word_byte);
    let mut paths = VecDeque::new();
    let (mut line, mut column, mut passed) = (1, 1, 0);
    for colons in memmem::find_iter(text.as_bytes(), "::") {
        let before = text[..colons].trim_end().trim_end_matches(is_word);
        if before.ends_with("::") {
            continue;
        }
        let between = &text[std::mem::replace(&mut passed, before.len())..before.len()];
        line += memchr::memchr_iter(b'\n', between.as_bytes()).count();
        column = match between.rsplit_once('\n') {
            Some((_, last_line)) => 1 + last_line.chars().count(),
            None => column + between.chars().count(),
        };
        let member = text[colons + 2..].split(|c| !is_word(c)).next().unwrap_or_default();
        let start = Position::new(line.try_into().ok()?, column.try_into().ok()?);
        paths.push_back((start, member.to_owned()));
    }
    Some(paths)
}
