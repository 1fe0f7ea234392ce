//! Reading `global::NAME` from several threads at once.
//!
//! Rhai takes a write lock to read a module's constant. A thread that finds it taken sleeps, and
//! panics at the fifth miss. So the parser is handed `"NAME".global` in its place, a property that
//! takes the same lock for reading. That is three tokens for three, so every position holds.

use std::cell::RefCell;
use std::collections::VecDeque;

use memchr::memmem;
use rhai::{
    AST, Dynamic, Engine, EvalAltResult, FuncRegistration, Module, NativeCallContext, ParseError,
    Position, Scope, Token,
};

use crate::api::ScriptResult;
use crate::primitives::lexer::is_word_byte;

const PROPERTY: &str = "global";
const PREFIX: &str = "global::";

thread_local! {
    /// The tokens to swap in the text that this thread is parsing, in order.
    static SWAPS: RefCell<VecDeque<(Position, Token)>> = const { RefCell::new(VecDeque::new()) };
}

/// Lets the parser of `engine` make the swaps that [`compile`] asks for.
pub fn install(engine: &mut Engine) {
    // Rhai marks its volatile interfaces as deprecated.
    #[expect(deprecated)]
    engine.on_parse_token(|token, position, _| {
        SWAPS.with_borrow_mut(|swaps| {
            // No token starts at those that lay in a string or a comment.
            while swaps.pop_front_if(|(at, _)| *at < position).is_some() {}
            let is_part = matches!(token, Token::Identifier(_) | Token::DoubleColon);
            swaps.pop_front_if(|(at, _)| is_part && *at == position).map_or(token, |(_, swap)| swap)
        })
    });
}

/// Adds the property that stands for `global::`.
pub fn register(methods: &mut Module) {
    let read = |context: NativeCallContext, name: &str| -> ScriptResult<Dynamic> {
        let constants = context.global_runtime_state().constants.as_ref();
        let value = constants.and_then(|all| all.read().ok()?.get(name).cloned());
        let missing =
            || EvalAltResult::ErrorVariableNotFound([PREFIX, name].concat(), Position::NONE);
        Ok(value.ok_or_else(missing)?.into_read_only())
    };
    FuncRegistration::new_getter(PROPERTY).with_volatility(true).set_into_module(methods, read);
}

/// Compiles `text`, in which the variables of `scope` count as defined.
pub fn compile(engine: &Engine, scope: &Scope, text: &str) -> Result<AST, ParseError> {
    SWAPS.set(swaps(text));
    let parsed = engine.compile_with_scope(scope, text);
    SWAPS.take();
    parsed
}

fn swaps(text: &str) -> VecDeque<(Position, Token)> {
    let mut swaps = VecDeque::new();
    let (mut line, mut column, mut passed) = (1, 1, 0);
    for start in memmem::find_iter(text.as_bytes(), PREFIX) {
        let between = &text[std::mem::replace(&mut passed, start)..start];
        line += memchr::memchr_iter(b'\n', between.as_bytes()).count();
        column = match between.rsplit_once('\n') {
            Some((_, last_line)) => 1 + last_line.chars().count(),
            None => column + between.chars().count(),
        };
        let rest = &text[start + PREFIX.len()..];
        let name = &rest[..rest.bytes().take_while(|&byte| is_word_byte(byte)).count()];
        let ends_a_name =
            text[..start].bytes().next_back().is_some_and(|b| is_word_byte(b) || b == b':');
        // Rhai's positions have 16 bits.
        if !name.is_empty()
            && !ends_a_name
            && let (Ok(line), Ok(end)) = (u16::try_from(line), u16::try_from(column + PREFIX.len()))
        {
            swaps.extend([
                (Position::new(line, column as u16), Token::StringConstant(Box::new(name.into()))),
                (Position::new(line, end - 2), Token::Period),
                (Position::new(line, end), Token::Identifier(Box::new(PROPERTY.into()))),
            ]);
        }
    }
    swaps
}
