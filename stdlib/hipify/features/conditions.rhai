//! The condition of an `#if` that tests features: what it comes to in a build, and how to say that in HIP.
//!
//! A condition is a tree. Each node has its `span` and an `operator`: "||", "&&" or "!" with their
//! `operands`, or else "feature", "defined" (as in `#ifdef`), "number" or "unknown".

const MAX_DEPTH = 32;

/// The condition of a directive, or `()` for `#else`. `words` are the macros that stand for features.
fn parse(directive, words) {
    let keyword = directive.first.next;
    let span = keyword.next.to(directive);
    if keyword.next.is_empty || keyword == "else" { return; }
    if keyword == "if" || keyword == "elif" { return parse_part(span, words, 0); }
    #{ span: keyword.to(directive), operator: if span.text in words { "defined" } else { "unknown" } }
}

private fn parse_part(span, words, depth) {
    if depth > global::MAX_DEPTH { return #{ span: span, operator: "unknown" }; }
    let terms = terms_of(span);
    for operator in [["||", "or"], ["&&", "and"]] {
        let parts = operands_of(terms, operator);
        if parts.len() < 2 { continue; }
        let operands = [];
        for part in parts { operands.push(parse_part(part, words, depth + 1)); }
        return #{ span: span, operator: operator[0], operands: operands };
    }
    if terms.len() == 1 && span.len > 2 { return #{ span: span, operator: "&&", operands: [parse_part(span.inside, words, depth + 1)] }; }
    if terms.len() == 2 && terms[0] == "!" { return #{ span: span, operator: "!", operands: [parse_part(terms[1], words, depth + 1)] }; }
    for word in words { if word in span && span.value == () { return #{ span: span, operator: "feature" }; } }
    #{ span: span, operator: if span.integer == () { "unknown" } else { "number" } }
}

/// The tokens of a span, with each pair of brackets as one.
private fn terms_of(span) {
    let terms = [];
    let token = span.first;
    while !token.is_empty && token in span {
        let term = if token == "(" && !token.inside.is_empty { token.to(token.inside.next) } else { token };
        terms.push(term);
        token = term.next;
    }
    terms
}

/// The operands between the `operators`. There are none if one is missing, or `?:` binds more loosely.
private fn operands_of(terms, operators) {
    let parts = [()];
    for term in terms {
        if term == "?" { return []; }
        if term.len == 1 && term.text in operators { parts.push(()); } else { parts[-1] = parts[-1]?.to(term) ?? term; }
    }
    for part in parts { if part == () { return []; } }
    parts
}

/// Whether a condition holds with these values of the `macros`, or `()` if other macros decide.
fn truth(node, macros) {
    switch node?.operator ?? "else" {
        "else" => true,
        "unknown" => (),
        "number" => node.span.integer != 0,
        "defined" => if macros.contains(node.span.last.text) { (macros[node.span.last.text] == ()) == node.span.first.text.ends_with("ndef") },
        "feature" => {
            let value = node.span.value_with(macros);
            if value != () { value != 0 }
        }
        "!" => {
            let holds = truth(node.operands[0], macros);
            if holds != () { !holds }
        }
        _ => {
            let decisive = node.operator == "||";
            let result = !decisive;
            for operand in node.operands {
                let holds = truth(operand, macros);
                if holds == decisive { return decisive; }
                if holds == () { result = (); }
            }
            result
        }
    }
}

/// Whether each test of a feature has an answer.
fn is_answerable(node, macros) {
    if node?.operator == "feature" { return truth(node, macros) != (); }
    for operand in node?.get("operands") ?? [] { if !is_answerable(operand, macros) { return false; } }
    true
}

/// Rewrites a condition so that it no longer tests features. `cases` has the macros' values `when`
/// the macro `sign` is defined, and `otherwise`.
fn settle(node, cases) {
    let answers = answers_to(node, cases);
    if answers != () {
        let keyword = if node.operator == "defined" { node.span.first.text.split("f")[0] + "f " } else { "" };
        return node.span.replace(keyword + spelt(answers, cases.sign));
    }
    let operands = node.get("operands") ?? [];
    if operands.len() == 1 { return settle(operands[0], cases); }
    // The answered operands become one, or none if they make no difference.
    let neutral = node.operator == "&&";
    let sum = [neutral, neutral];
    let answered = [];
    for (operand, index) in operands {
        let own = answers_to(operand, cases);
        if own == () { settle(operand, cases); continue; }
        answered.push(index);
        for side in 0..2 { if own[side] != neutral { sum[side] = !neutral; } }
    }
    if sum != [neutral, neutral] { operands[answered.shift()].span.replace(spelt(sum, cases.sign)); }
    for (index, position) in answered {
        let span = operands[index].span;
        // An operand goes with the operator before it, unless none before it stays.
        if index == position { span.to(span.next).remove_word(); } else { span.previous.to(span).remove_last_word(); }
    }
}

private fn answers_to(node, cases) {
    let answers = [truth(node, cases.when), truth(node, cases.otherwise)];
    if answers[0] != () && answers[1] != () { answers }
}

private fn spelt(answers, sign) {
    if answers[0] != answers[1] { `${if answers[0] { "" } else { "!" }}defined(${sign})` } else if answers[0] { "1" } else { "0" }
}
