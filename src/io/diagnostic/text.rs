//! Diagnostics for people.

use std::borrow::Cow;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Place, Severity, printable};

/// How many places of a repeated finding are named before the rest are only counted.
const REPEATS_SHOWN: usize = 8;

/// How many bytes are shown at each end of a long message.
const END_SHOWN: usize = 500;

pub fn short(diagnostic: &Diagnostic) -> String {
    let Diagnostic(details) = diagnostic;
    let message = abridged(&details.message);
    let title = format!("{}[{}]: {message}", details.severity.name(), details.code);
    let line = |text: &str| format!("{}\n", printable(text));
    match diagnostic.place {
        Some(_) => diagnostic.places().map(|place| line(&format!("{place}: {title}"))).collect(),
        None => line(&title),
    }
}

pub fn human(diagnostic: &Diagnostic, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Note => Level::NOTE,
        Severity::Warning => Level::WARNING,
        Severity::Error => Level::ERROR,
    };
    let repeats = repeats(diagnostic).map(|text| Level::NOTE.message(text));
    let help = diagnostic.help.as_deref().map(|help| Level::HELP.message(abridged(help)));
    let main = level
        .primary_title(abridged(&diagnostic.message))
        .id(printable(&diagnostic.code))
        .elements(diagnostic.place.iter().map(element))
        .elements(repeats)
        .elements(help);
    let related = diagnostic.related.iter().map(|(reason, place)| {
        Level::NOTE.secondary_title(printable(reason)).element(element(place))
    });
    let report: Vec<_> = [main].into_iter().chain(related).collect();
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&report) + "\n\n"
}

/// A message that quotes its input can be as long as that. Its cause is at one end or the other.
fn abridged(text: &str) -> Cow<'_, str> {
    if text.len() <= 4 * END_SHOWN {
        return printable(text);
    }
    let start = &text[..text.floor_char_boundary(END_SHOWN)];
    let end = &text[text.floor_char_boundary(text.len() - END_SHOWN)..];
    format!("{}…{}", printable(start), printable(end)).into()
}

fn element(place: &Place) -> Element<'_> {
    let path = printable(&place.path);
    let Some(excerpt) = &place.excerpt else { return Origin::path(path).into() };
    // One byte stands for one, so the highlight stays in place.
    let text = excerpt.text.replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "??");
    Snippet::source(text)
        .line_start(excerpt.line)
        .path(path)
        .annotation(AnnotationKind::Primary.span(excerpt.highlight.clone()))
        .into()
}

fn repeats(diagnostic: &Diagnostic) -> Option<String> {
    let first = diagnostic.place.as_ref()?;
    let name = |place: &Place| match &place.excerpt {
        Some(excerpt) if place.path == first.path => format!("{}:{}", excerpt.line, excerpt.column),
        _ => printable(&place.to_string()).into_owned(),
    };
    let shown: Vec<_> = diagnostic.repeats.iter().take(REPEATS_SHOWN).map(name).collect();
    match diagnostic.repeats.len() - shown.len() {
        _ if shown.is_empty() => None,
        0 => Some(format!("also at {}", shown.join(", "))),
        more => Some(format!("also at {}, and {more} more", shown.join(", "))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::primitives::lexer::LineIndex;

    #[test]
    fn a_huge_message_keeps_its_two_ends() {
        let diagnostic = Diagnostic::error("code", format!("in `{}`: cause", "é".repeat(100_000)));
        for shown in [short(&diagnostic), human(&diagnostic, false)] {
            assert!(shown.starts_with("error[code]: in `é") && shown.contains("é`: cause"));
            assert!(shown.len() < 2000);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_place_in_any_text_is_shown_without_control_codes(
            text in "([a\t\r\n\x00\x1b\x7f\u{9b}\u{202e}\u{301}\u{feff}é漢]|[ a漢]{90}){0,12}",
            start in 0..400_usize,
            length in 0..300_usize,
        ) {
            let (bytes, start) = (text.as_bytes(), start.min(text.len()));
            let place = Place::text(&text, bytes, &LineIndex::new(bytes), start..start + length);
            let shown = human(&Diagnostic::warning("code", &text).at(place), false);
            let is_obeyed = |c: char| c.is_control() && c != '\n' || c == '\u{202e}';
            prop_assert!(!shown.contains(is_obeyed));
        }
    }
}
