//! One YAML document as a tree, by the core schema of YAML 1.2, with merge keys.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag};

/// How deeply lists and maps may nest, aliases included.
const MAX_DEPTH: usize = 48;

/// How many values aliases may repeat in all. A few lines can otherwise stand for billions.
const MAX_REPEATED: usize = 2_000_000;

/// As in memory, a string counts as one more value for each run of this many bytes.
const BYTES_PER_VALUE: usize = 64;
/// Likewise, even an empty map counts as this many.
const VALUES_PER_MAP: usize = 8;

/// What is wrong with a document.
#[derive(Debug, thiserror::Error)]
#[error("{cause} at line {line} column {column}")]
pub struct Error {
    /// What is wrong.
    pub cause: String,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
}

fn error(at: Marker, cause: impl ToString) -> Error {
    Error { cause: cause.to_string(), line: at.line(), column: at.col() + 1 }
}

fn too_deep(at: Marker) -> Error {
    error(at, format!("values nest over {MAX_DEPTH} deep"))
}

type Result<T> = std::result::Result<T, Error>;

/// A value. An alias shares the list or map that it names.
#[derive(Clone, Debug, PartialEq)]
pub enum Node<'a> {
    /// `null`, `~` or nothing.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer; past `i64`, its bit pattern.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(Cow<'a, str>),
    /// A sequence.
    List(Rc<[Self]>),
    /// A mapping, with its keys as they are written.
    Map(Rc<[(Cow<'a, str>, Self)]>),
}

/// The document in `text`, which is null if there is none.
pub fn parse(text: &str) -> Result<Node<'_>> {
    let parser = Parser::new_from_str(text);
    let mut reader = Reader { parser, anchors: HashMap::default(), size: 0, repeated: 0 };
    let mut document = Node::Null;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => return Ok(document),
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, at) => match reader.node(event, at, 0)?.0 {
                // People end a file with `---`, which starts an empty document.
                Node::Null => {}
                node if document == Node::Null => document = node,
                _ => return Err(error(at, "expected one document, found a second")),
            },
        }
    }
}

struct Anchor<'a> {
    node: Node<'a>,
    size: usize,
    height: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchor<'a>>,
    /// How many values have been read, and how many of those through aliases.
    size: usize,
    repeated: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<(Event<'a>, Marker)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, span.start)),
            // The parser reads ahead, and may meet its own, higher limit first.
            Some(Err(cause)) if cause.info().contains("recursion") => {
                Err(too_deep(*cause.marker()))
            }
            Some(Err(cause)) => Err(error(*cause.marker(), cause.info())),
            None => Ok((Event::StreamEnd, Marker::default())),
        }
    }

    /// The value that starts with `event`, and how many levels of lists and maps it has.
    fn node(&mut self, event: Event<'a>, at: Marker, depth: usize) -> Result<(Node<'a>, usize)> {
        if depth > MAX_DEPTH {
            return Err(too_deep(at));
        }
        let before = self.size;
        self.size += 1;
        let ((node, height), anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                self.size += text.len() / BYTES_PER_VALUE;
                ((scalar(text, style, tag.as_deref()), 0), anchor)
            }
            Event::SequenceStart(anchor, _) => (self.list(depth + 1)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth + 1)?, anchor),
            Event::Alias(anchor) => return self.alias(anchor, at, depth),
            _ => return Err(error(at, "expected a value")),
        };
        if anchor != 0 {
            let size = self.size - before;
            self.anchors.insert(anchor, Anchor { node: node.clone(), size, height });
        }
        Ok((node, height))
    }

    fn alias(&mut self, anchor: usize, at: Marker, depth: usize) -> Result<(Node<'a>, usize)> {
        let Some(Anchor { node, size, height }) = self.anchors.get(&anchor) else {
            return Err(error(at, "an alias is inside the value that it names"));
        };
        self.size += size;
        self.repeated += size;
        if self.repeated > MAX_REPEATED {
            return Err(error(at, format!("aliases repeat over {MAX_REPEATED} values")));
        }
        if depth + height > MAX_DEPTH { Err(too_deep(at)) } else { Ok((node.clone(), *height)) }
    }

    fn list(&mut self, depth: usize) -> Result<(Node<'a>, usize)> {
        let (mut items, mut tallest) = (Vec::new(), 0);
        loop {
            let (item, height) = match self.next()? {
                (Event::SequenceEnd, _) => return Ok((Node::List(items.into()), tallest + 1)),
                (event, at) => self.node(event, at, depth)?,
            };
            items.push(item);
            tallest = tallest.max(height);
        }
    }

    fn map(&mut self, depth: usize) -> Result<(Node<'a>, usize)> {
        let (mut pairs, mut merged, mut tallest) = (Vec::new(), Vec::new(), 0);
        self.size += VALUES_PER_MAP - 1;
        loop {
            let (key, style, at) = match self.next()? {
                (Event::MappingEnd, _) => break,
                (Event::Scalar(key, style, ..), at) => (key, style, at),
                (_, at) => return Err(error(at, "expected a word or a number as a key")),
            };
            self.size += 1 + key.len() / BYTES_PER_VALUE;
            let (event, start) = self.next()?;
            let (value, height) = self.node(event, start, depth)?;
            tallest = tallest.max(height);
            if key != "<<" || style != ScalarStyle::Plain {
                pairs.push((key, value, at));
                continue;
            }
            let sources = if let Node::List(maps) = &value { &maps[..] } else { &[value][..] };
            for source in sources {
                let Node::Map(more) = source else {
                    return Err(error(at, "only maps can be merged with `<<`"));
                };
                merged.push(more.clone());
            }
        }
        let mut keys = HashSet::default();
        if let Some((key, _, at)) = pairs.iter().find(|(key, ..)| !keys.insert(key)) {
            return Err(error(*at, format!("the key `{key}` is given a second time")));
        }
        let inherited = merged.iter().flat_map(|map| map.iter());
        let inherited: Vec<_> = inherited.filter(|(key, _)| keys.insert(key)).cloned().collect();
        drop(keys);
        let own = pairs.into_iter().map(|(key, value, _)| (key, value));
        Ok((Node::Map(own.chain(inherited).collect()), tallest + 1))
    }
}

fn scalar<'a>(text: Cow<'a, str>, style: ScalarStyle, tag: Option<&Tag>) -> Node<'a> {
    let is_string = |tag: &Tag| tag.is_yaml_core_schema() && tag.suffix == "str";
    if style != ScalarStyle::Plain || tag.is_some_and(is_string) {
        return Node::Text(text);
    }
    match &*text {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null,
        "true" | "True" | "TRUE" => Node::Bool(true),
        "false" | "False" | "FALSE" => Node::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Node::Float(f64::NAN),
        word => number(word).unwrap_or(Node::Text(text)),
    }
}

fn number(word: &str) -> Option<Node<'static>> {
    let sign = if word.starts_with('-') { -1 } else { 1 };
    let unsigned = word.strip_prefix(['-', '+']).unwrap_or(word);
    let (radix, digits) = match unsigned.as_bytes() {
        b".inf" | b".Inf" | b".INF" => return Some(Node::Float(f64::INFINITY * f64::from(sign))),
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        // 010 is eight in YAML 1.1 and ten in 1.2. As text, it is taken for neither.
        [b'0', b'0'..=b'9', ..] => return None,
        [b'0'..=b'9' | b'.', ..] => (10, unsigned),
        _ => return None,
    };
    match u64::from_str_radix(digits, radix).map(|size| i128::from(sign) * i128::from(size)) {
        Ok(value) if value >= i64::MIN.into() => Some(Node::Int(value as i64)),
        _ => word.parse().ok().filter(|value: &f64| value.is_finite()).map(Node::Float),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn refuses(text: &str, cause: &str) {
        let message = parse(text).map(drop).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }

    #[test]
    fn scalars_follow_the_core_schema() {
        use Node::{Bool, Float, Int, Null, Text};
        let text =
            "[~, TRUE, -0x10, 0o17, 18446744073709551615, 1e3, -.inf, no, 010, '1', !!str 2]";
        let numbers =
            [Null, Bool(true), Int(-16), Int(15), Int(-1), Float(1e3), Float(-f64::INFINITY)];
        let words = ["no", "010", "1", "2"].map(|word| Text(word.into()));
        assert_eq!(parse(text).unwrap(), Node::List([&numbers[..], &words].concat().into()));
    }

    #[test]
    fn a_maps_own_keys_win_and_then_the_earlier_merge() {
        let merged = parse("{<<: [{a: 1, b: 1}, {b: 2, c: 2}], a: 0, '<<': 3}\n---\n").unwrap();
        assert_eq!(merged, parse("{a: 0, '<<': 3, b: 1, c: 2}").unwrap());
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_place() {
        refuses("a: 1\nb: 2\na: 3", "the key `a` is given a second time at line 3 column 1");
        refuses("a: 1\n---\na: 2", "found a second at line 3");
        refuses("{[a]: 1}", "as a key");
        refuses("&a [*a]", "inside the value that it names");
    }

    #[test]
    fn depth_and_aliases_are_limited() {
        for level in ["[", "{a: ", "- ", "? ", "[{a: "] {
            assert!(parse(&level.repeat(100_000)).is_err());
        }
        refuses(&"[".repeat(100_000), "nest over 48 deep");
        let chain = |body: &str| -> String {
            let line =
                |n: usize| format!("- &a{} [{}]\n", n + 1, body.replace('*', &format!("*a{n}")));
            format!("- &a0 x\n{}", (0..200).map(line).collect::<String>())
        };
        refuses(&chain("*"), "nest over 48 deep");
        refuses(&chain("*, *, *"), "aliases repeat over");
        refuses(&format!("[&a {}, {}]", "x".repeat(1 << 20), "*a, ".repeat(200)), "aliases repeat");
    }
}
