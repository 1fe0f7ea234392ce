//! Reads a statement of a Makefile or a shell script, far enough to know what each word is for.

// These print their arguments, or search for them.
const PRINTERS = text::regex(`^[@+-]*(echo|printf|info|warning|error|dnl|grep|egrep|sed|awk|\$?as_echo\w*|as_fn_error|AC_MSG_\w+|AS_HELP_STRING|AC_ARG_VAR)$`);
const PREFIXES = ["if", "then", "else", "elif", "do", "!", "shell", "override", "export"];

/// A map for each token of `statement`:
///   `span`, `text`;
///   `command`:  the program, directive or function that it is an argument of, or "" if it is the first word itself;
///   `variable`: the variable that it is assigned to, or "";
///   `depth`:    how many brackets are open;
///   `quote`:    the quote that is open, or "";
///   `is_text`:  whether it is only printed;
///   `is_joined`: whether it follows the token before it with no space.
fn words(statement) {
    let printers = global::PRINTERS;
    let words = [];
    let outer = [];
    let now = #{ command: "", variable: "", quote: "", is_text: false };
    let previous = "";
    for span in statement.tokens {
        let text = span.text;
        let is_joined = !words.is_empty() && span.gap_before.is_empty;
        if text in [")", "}", "]"] && !outer.is_empty() { now = outer.pop(); }
        words.push(now + #{ span: span, text: text, depth: outer.len(), is_joined: is_joined });
        switch text {
            "(" | "{" | "[" => {
                outer.push(now);
                if is_joined && previous.ends_with("$") && text == "(" { now += #{ command: "", quote: "", is_text: false }; }
            }
            `"` | "'" => if now.quote == "" { now.quote = text; } else if now.quote == text { now.quote = ""; },
            ";" | "|" | "&" | "`" => if now.quote == "" { now += #{ command: "", variable: "", is_text: false }; },
            "=" => if now.variable == "" && now.command != "" && !now.is_text {
                let name = words[if previous in [":", "::", "+", "?", "!"] && words.len() > 2 { -3 } else { -2 }].text;
                if name == now.command { now += #{ variable: name, command: "" }; }
            },
            _ => if now.command == "" && span.kind == "word" && text !in global::PREFIXES {
                now += #{ command: text, is_text: printers.matches(text) };
            },
        }
        previous = text;
    }
    words
}
