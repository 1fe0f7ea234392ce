//! Expressions over a row, such as `size > 64 && name ~ "^gemm"`.
//!
//! Comparing text with a number is an error rather than false, so that a mistyped condition
//! cannot pass for a clean result.

use std::cmp::Ordering;
use std::iter::Peekable;

use regex::Regex;

use super::{Cell, Column, Error, Result, Table};

/// The most names, values and operators in one expression. It also bounds the recursion.
const MAX_TOKENS: usize = 500;

/// The likely remedy where `a > 1 & b > 2` or `1 < a < 9` goes wrong.
const JOINING: &str = "; join conditions with `&&` or `||`";

/// What is wrong, without the expression's text.
type Outcome<T> = std::result::Result<T, String>;

/// A parsed expression, which can be evaluated on any table that has its columns.
#[derive(Debug)]
pub struct Expression {
    text: String,
    names: Vec<String>,
    root: Node,
}

#[derive(Debug)]
enum Node {
    Constant(Cell<'static>),
    Text(String),
    /// An index into [`Expression::names`].
    Column(usize),
    Not(Box<Node>),
    Matches(Box<Node>, Pattern),
    Binary(Operator, Box<[Node; 2]>),
}

#[derive(Debug)]
enum Pattern {
    /// Compiling a regular expression takes longer than searching a small table.
    Literal(fn(&str, &str) -> bool, String),
    Regex(Regex),
}

impl Pattern {
    fn is_match(&self, text: &str) -> bool {
        match self {
            Self::Literal(test, literal) => test(text, literal),
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Operator {
    Or,
    And,
    /// The left value, unless it is empty.
    Otherwise,
    Compare(fn(Ordering) -> bool),
    Bits(fn(i64, i64) -> Option<i64>),
    Arithmetic(fn(i64, i64) -> Option<i64>, fn(f64, f64) -> f64),
}

/// How tightly comparisons bind; `not` takes in everything from here up.
const COMPARISON: u8 = 3;
/// Tighter than any binary operator.
const UNARY: u8 = 11;

fn binary_operator(token: &str) -> Option<(u8, Operator)> {
    use Operator::*;
    Some(match token {
        "||" | "or" => (1, Or),
        "&&" | "and" => (2, And),
        "==" | "=" => (COMPARISON, Compare(Ordering::is_eq)),
        "!=" => (COMPARISON, Compare(Ordering::is_ne)),
        "<" => (COMPARISON, Compare(Ordering::is_lt)),
        "<=" => (COMPARISON, Compare(Ordering::is_le)),
        ">" => (COMPARISON, Compare(Ordering::is_gt)),
        ">=" => (COMPARISON, Compare(Ordering::is_ge)),
        "??" => (4, Otherwise),
        "|" => (5, Bits(|a, b| Some(a | b))),
        "^" => (6, Bits(|a, b| Some(a ^ b))),
        "&" => (7, Bits(|a, b| Some(a & b))),
        "<<" => (8, Bits(|a, b| a.checked_shl(b.try_into().ok()?))),
        ">>" => (8, Bits(|a, b| a.checked_shr(b.try_into().ok()?))),
        "+" => (9, Arithmetic(i64::checked_add, |a, b| a + b)),
        "-" => (9, Arithmetic(i64::checked_sub, |a, b| a - b)),
        "*" => (10, Arithmetic(i64::checked_mul, |a, b| a * b)),
        "/" => (10, Arithmetic(exact_quotient, |a, b| a / b)),
        "%" => (10, Arithmetic(i64::checked_rem, |a, b| a % b)),
        _ => return None,
    })
}

/// A division with a remainder falls back to floats: `new / old > 1.1` must not round down.
fn exact_quotient(a: i64, b: i64) -> Option<i64> {
    (a.checked_rem(b)? == 0).then(|| a / b)
}

impl Expression {
    /// Reads an expression.
    pub fn parse(text: &str) -> Result<Self> {
        let parse = || {
            let mut parser = Parser { tokens: tokens(text)?.into_iter().peekable(), names: vec![] };
            let root = parser.expression(0)?;
            match parser.tokens.next() {
                Some(token) => Err(format!("expected an operator, found `{token}`")),
                None => Ok(Self { text: text.into(), names: parser.names, root }),
            }
        };
        parse().map_err(|cause| Error::within(text, cause))
    }

    /// The columns that the expression reads.
    pub fn columns(&self) -> &[String] {
        &self.names
    }

    /// The expression's value for each row.
    pub fn values(&self, table: &Table) -> Result<Column> {
        let columns = table.columns(&self.names)?;
        let values = (0..table.len()).map(|row| self.root.value(&columns, row));
        values.collect::<Outcome<_>>().map_err(|cause| Error::within(&self.text, cause))
    }

    /// The rows for which the expression is true.
    pub fn matching_rows(&self, table: &Table) -> Result<Vec<usize>> {
        let columns = table.columns(&self.names)?;
        let mut rows = Vec::new();
        for row in 0..table.len() {
            if self.root.holds(&columns, row).map_err(|cause| Error::within(&self.text, cause))? {
                rows.push(row);
            }
        }
        Ok(rows)
    }
}

impl Node {
    #[inline(always)]
    fn holds(&self, columns: &[&Column], row: usize) -> Outcome<bool> {
        match self.value(columns, row)? {
            Cell::Bool(value) => Ok(value),
            Cell::Null => Ok(false),
            other => Err(format!("expected a condition, such as `x > 0`, found {}", other.noun())),
        }
    }

    /// Half of all nodes are leaves, which are not worth a call.
    #[inline(always)]
    fn value<'a>(&'a self, columns: &[&'a Column], row: usize) -> Outcome<Cell<'a>> {
        match self {
            Self::Constant(cell) => Ok(*cell),
            Self::Column(index) => Ok(columns[*index].get(row)),
            _ => self.evaluate(columns, row),
        }
    }

    fn evaluate<'a>(&'a self, columns: &[&'a Column], row: usize) -> Outcome<Cell<'a>> {
        Ok(match self {
            Self::Constant(_) | Self::Column(_) => self.value(columns, row)?,
            Self::Text(text) => Cell::Text(text),
            Self::Not(inner) => Cell::Bool(!inner.holds(columns, row)?),
            Self::Matches(inner, pattern) => match inner.value(columns, row)? {
                Cell::Text(text) => Cell::Bool(pattern.is_match(text)),
                Cell::Null => Cell::Bool(false),
                other => return Err(format!("only text can be searched, not {}", other.noun())),
            },
            Self::Binary(operator, sides) => {
                let holds = |side: usize| sides[side].holds(columns, row);
                let value = |side: usize| sides[side].value(columns, row);
                match *operator {
                    Operator::Or => Cell::Bool(holds(0)? || holds(1)?),
                    Operator::And => Cell::Bool(holds(0)? && holds(1)?),
                    Operator::Otherwise => match value(0)? {
                        Cell::Null => value(1)?,
                        cell => cell,
                    },
                    Operator::Compare(test) => Cell::Bool(compare(value(0)?, value(1)?, test)?),
                    Operator::Bits(work) => combine_bits(value(0)?, value(1)?, work)?,
                    Operator::Arithmetic(whole, real) => {
                        calculate(value(0)?, value(1)?, whole, real)?
                    }
                }
            }
        })
    }
}

#[inline(always)]
fn compare(a: Cell, b: Cell, test: fn(Ordering) -> bool) -> Outcome<bool> {
    if let (Cell::Int(a), Cell::Int(b)) = (a, b) {
        Ok(test(a.cmp(&b)))
    } else if a.rank() == b.rank() {
        Ok(test(a.cmp(&b)))
    } else if a.is_null() || b.is_null() {
        // An empty cell differs from every value, but is neither less nor greater.
        Ok(test(Ordering::Less) && test(Ordering::Greater))
    } else {
        let hint = if matches!(a, Cell::Bool(_)) { JOINING } else { "" };
        Err(format!("cannot compare {} (`{a}`) with {} (`{b}`){hint}", a.noun(), b.noun()))
    }
}

fn combine_bits(a: Cell, b: Cell, work: fn(i64, i64) -> Option<i64>) -> Outcome<Cell<'static>> {
    match (a, b) {
        (Cell::Int(a), Cell::Int(b)) => {
            work(a, b).map(Cell::Int).ok_or_else(|| format!("cannot shift by {b} bits"))
        }
        (Cell::Bool(a), Cell::Bool(b)) => Ok(Cell::Bool(work(a.into(), b.into()) != Some(0))),
        (Cell::Null, _) | (_, Cell::Null) => Ok(Cell::Null),
        _ => Err(format!("only integers have bits, not `{a}` and `{b}`{JOINING}")),
    }
}

fn calculate(
    a: Cell,
    b: Cell,
    whole: fn(i64, i64) -> Option<i64>,
    real: fn(f64, f64) -> f64,
) -> Outcome<Cell<'static>> {
    if let (Cell::Int(a), Cell::Int(b)) = (a, b)
        && let Some(result) = whole(a, b)
    {
        return Ok(Cell::Int(result));
    }
    match a.number().zip(b.number()).map(|(a, b)| real(a, b)) {
        Some(result) if result.is_nan() => Ok(Cell::Null),
        Some(result) => Ok(Cell::Float(result)),
        None if a.is_null() || b.is_null() => Ok(Cell::Null),
        None => Err(format!("cannot calculate with {} and {}", a.noun(), b.noun())),
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The method that `text` starts with.
fn search_at(text: &str) -> Option<&'static str> {
    let starts =
        |name: &&str| text.strip_prefix(name).is_some_and(|rest| !rest.starts_with(is_word));
    [".contains", ".starts_with", ".ends_with"].into_iter().find(starts)
}

/// How far the name of a column goes on. It may be a path, such as `outer.inner[0]`.
fn name_length(text: &str) -> usize {
    let ends = |&(at, c): &(usize, char)| {
        !is_word(c) && (!".[]".contains(c) || search_at(&text[at..]).is_some())
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn tokens(text: &str) -> Outcome<Vec<&str>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let tail = &rest[first.len_utf8()..];
        let run = |part: &dyn Fn(char) -> bool| tail.find(|c| !part(c)).unwrap_or(tail.len());
        let more = match first {
            '"' | '\'' | '`' => tail.find(first).ok_or(format!("a {first} is never closed"))? + 1,
            '0'..='9' => run(&|c| is_word(c) || c == '.'),
            '.' if let Some(search) = search_at(rest) => search.len() - 1,
            _ if is_word(first) || first == '.' => name_length(tail),
            _ => ["==", "!=", "<=", ">=", "&&", "||", "!~", "??", "<<", ">>"]
                .iter()
                .any(|pair| rest.starts_with(pair))
                .into(),
        };
        let (token, after) = rest.split_at(first.len_utf8() + more);
        tokens.push(token);
        if tokens.len() > MAX_TOKENS {
            return Err(format!("an expression can have at most {MAX_TOKENS} parts"));
        }
        rest = after.trim_start();
    }
    Ok(tokens)
}

struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<&'a str>>,
    names: Vec<String>,
}

impl<'a> Parser<'a> {
    /// Reads operators that bind at least as tightly as `level`.
    fn expression(&mut self, level: u8) -> Outcome<Node> {
        let mut left = self.operand()?;
        loop {
            let token = self.tokens.peek().copied().unwrap_or_default();
            left = match (token, binary_operator(token)) {
                (_, Some((tightness, operator))) if tightness >= level => {
                    self.tokens.next();
                    Node::Binary(operator, Box::new([left, self.expression(tightness + 1)?]))
                }
                ("~" | "!~", _) if COMPARISON >= level => self.search(left)?,
                _ if search_at(token).is_some() => self.search(left)?,
                _ => return Ok(left),
            };
        }
    }

    fn search(&mut self, subject: Node) -> Outcome<Node> {
        let operator = self.next()?;
        let Node::Text(text) = self.operand()? else {
            return Err(format!("expected quoted text after `{operator}`"));
        };
        let pattern = match operator {
            ".contains" => Pattern::Literal(|text, part| text.contains(part), text),
            ".starts_with" => Pattern::Literal(|text, part| text.starts_with(part), text),
            ".ends_with" => Pattern::Literal(|text, part| text.ends_with(part), text),
            _ => Pattern::Regex(regex(&text)?),
        };
        let found = Node::Matches(Box::new(subject), pattern);
        Ok(if operator == "!~" { Node::Not(Box::new(found)) } else { found })
    }

    fn operand(&mut self) -> Outcome<Node> {
        let token = self.next()?;
        Ok(match token {
            "true" | "false" => Node::Constant(Cell::Bool(token == "true")),
            "null" => Node::Constant(Cell::Null),
            "!" | "not" => Node::Not(Box::new(self.expression(COMPARISON)?)),
            "-" => {
                let minus = Operator::Arithmetic(i64::checked_sub, |a, b| a - b);
                Node::Binary(
                    minus,
                    Box::new([Node::Constant(Cell::Int(0)), self.expression(UNARY)?]),
                )
            }
            "(" => {
                let inner = self.expression(0)?;
                self.tokens.next_if_eq(&")").ok_or("a `(` is never closed")?;
                inner
            }
            _ if token.starts_with(['"', '\'']) => Node::Text(token[1..token.len() - 1].into()),
            _ if token.starts_with('`') => self.column(&token[1..token.len() - 1]),
            _ if token.starts_with(|c: char| c.is_ascii_digit()) => Node::Constant(number(token)?),
            _ if token.starts_with(|c: char| c.is_alphabetic() || "._".contains(c)) => {
                self.column(token)
            }
            _ => return Err(format!("expected a column or a value, found `{token}`")),
        })
    }

    fn column(&mut self, name: &str) -> Node {
        Node::Column(self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        }))
    }

    fn next(&mut self) -> Outcome<&'a str> {
        self.tokens.next().ok_or_else(|| "expected a column or a value at the end".into())
    }
}

/// Compiles a regular expression, or says on one line what is wrong with it.
pub fn regex(pattern: &str) -> std::result::Result<Regex, String> {
    Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let cause = error.rsplit("error: ").next().unwrap_or_default();
        format!("`{pattern}` is not a regular expression: {cause}")
    })
}

fn number(token: &str) -> Outcome<Cell<'static>> {
    let digits = token.replace('_', "");
    let whole = match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let cell = whole.map(Cell::Int).or_else(|_| digits.parse().map(Cell::Float));
    cell.map_err(|_| format!("`{token}` is not a number"))
}
