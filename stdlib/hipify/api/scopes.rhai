//! Names that are put together from parts: namespaces, and tokens that macros paste.

fn rules(set) {
    set.rewrite("cub", |m| cub(m.span()));
    set.rewrite(["thrust::cuda", "thrust::system::cuda"], |m| m.span().last.replace("hip"));
    set.rewrite("thrust::cuda_cub", |m| m.span().last.replace("hip_rocprim"));
    set.rewrite("nvcuda", |m| m.span().warn(
        "unsupported-name",
        "the namespace `nvcuda` has no HIP counterpart",
        "rocWMMA has the matrix fragments, in the namespace `rocwmma`",
    ));
    set.rewrite("$start ##", |m| pasted(m.start.last));
}

/// `cub` where it is CUB's namespace, and not the project's alias for one.
private fn cub(name) {
    if name.next == "=" && name.previous == "namespace" {
        name.source.keep("cub");
    } else if name.next == "::" || name.previous == "namespace" || name.statement.first == "namespace" {
        "hipcub"
    }
}

/// Converts `cuda` in `cuda##name`, and likewise any start whose names mostly change in one way.
private fn pasted(start) {
    let set = start.source.rules;
    let text = start.text;
    if !text.to_lower().starts_with("cu") || start.previous == "##" || is_parameter(start) { return; }
    let names = sample(set.names_starting(text)).filter(|name| is_whole_start(text, name));
    // Projects start their own macros with these too.
    if names.is_empty() || text in ["CUDA", "CUDA_", "CU_"] { return; }
    let counterpart = common_start(set, text, names);
    if counterpart != () {
        start.replace(counterpart);
        check_uses(set, start, counterpart);
    } else {
        start.warn(
            "pasted-name",
            "a macro pastes CUDA names together from this, and their HIP names follow no one pattern",
            "write the names out, or pass each whole name to the macro",
        );
    }
}

/// Flags each use of the macro in this file whose pasted name does not follow the pattern.
private fn check_uses(set, start, counterpart) {
    let owner = start.directive.first.next.next;
    let parameters = owner.next.inside.arguments.map(|parameter| parameter.text);
    let position = parameters.index_of(|parameter| parameter == start.next.next.text);
    if position < 0 || start.next.next.next == "##" || !owner.text.is_identifier { return; }
    // A macro may be defined many times over, as in the branches of an `#if`.
    let label = `pastes ${start.text} in ${owner.text} at ${position}`;
    if start.source.has_mark(label) { return; }
    start.mark(label);
    for site in start.source.uses_of(owner.text) {
        let rest = site.next.inside.arguments.get(position);
        if site.next != "(" || rest == () || rest.len != 1 || rest.keyword == "define" { continue; }
        let name = start.text + rest.text;
        if set.renamed(name) != counterpart + rest.text {
            rest.warn(
                "pasted-name",
                "this now pastes `" + counterpart + rest.text + "`, which is not what `" + name + "` converts to",
                "write this call out",
            );
        }
    }
}

/// About a hundred of the names, evenly spread. That is enough to see a pattern.
private fn sample(names) {
    let sample = [];
    for index in range(0, names.len(), 1 + names.len() / 100) { sample.push(names[index]); }
    sample
}

/// Whether `start` ends where a word of `name` does: `curand` in `curandGenerate`, but not `cur`.
private fn is_whole_start(start, name) {
    let next = name.get(start.len) ?? '_';
    let is_lower = start == start.to_lower();
    let is_mixed = !is_lower && start != start.to_upper();
    is_mixed || start.ends_with('_') || next == '_' || is_lower && next != next.to_lower()
}

private fn is_parameter(name) {
    let after_name = name.directive.first.next.next.next;
    after_name == "(" && name.text in after_name.inside
}

/// What `start` becomes in at least three in four of the supported `names`, or `()`.
private fn common_start(set, start, names) {
    let votes = #{};
    let supported = 0;
    for name in names {
        let renamed = set.renamed(name);
        if renamed == () || renamed == "" { continue; }
        supported += 1;
        let rest = name.sub_string(start.len);
        if renamed.ends_with(rest) {
            let vote = renamed.sub_string(0, renamed.len - rest.len);
            votes[vote] = (votes.get(vote) ?? 0) + 1;
        }
    }
    for vote in votes.keys() { if votes[vote] * 4 >= supported * 3 { return vote; } }
}
