//! The instances and the event number that may follow a counter's name.

// For a block whose number of instances is not known.
const MAX_INSTANCES = 256;

/// Takes `NAME[INSTANCES]:EVENT` apart, or `NAME:EVENT[INSTANCES]`. The `name` is `()` if there is none.
fn parse(text) {
    let word = #{ text: text, name: text, instances: (), event: () };
    let brackets = text.split("[", 2);
    let inside = brackets.get(1)?.split("]", 2);
    if inside?.len() == 2 && (inside[1] == "" || inside[1].starts_with(":")) {
        word.instances = inside[0];
        word.name = brackets[0] + inside[1];
    }
    let parts = word.name.split(":", 2);
    word.name = if parts[0].is_identifier { parts[0] };
    word.event = parts.get(1);
    word
}

/// The counter with the word's event number, at each of the word's instances.
fn apply(word, counter, block, chip) {
    if word.event != () {
        counter.event = number(word.event, word);
        counter.suffix = `:${counter.event}`;
    }
    if word.instances == () { [counter] } else { at_instances(word, counter, block, chip) }
}

/// The counter at each instance in the word's brackets, or at all if it has none.
fn at_instances(word, counter, block, chip) {
    let counters = [];
    for instance in instances(word, block, chip) {
        counter.label = `${counter.name}[${instance}]`;
        counter.instance = instance;
        counters.push(counter);
    }
    counters
}

fn malformed(word) {
    error("bad-counter", "`" + word.text + "` is not a counter")
        .help("write NAME, NAME[3], NAME[0-3] or NAME[*], and perhaps :EVENT after it; start a comment with #")
}

private fn instances(word, block, chip) {
    if (word.instances ?? "*") == "*" {
        if block.instances != () { return 0..block.instances; }
        throw error("unknown-instance", `the number of ${block.name} instances on ${chip} is not known`)
            .help("name them, as in `" + word.name + "[0-15]`");
    }
    block.instances = block.instances ?? global::MAX_INSTANCES;
    let ends = word.instances.replaced("..", "-").replaced(":", "-").split("-", 2);
    let first = number(ends[0], word);
    let last = number(ends[-1], word);
    if last < first { throw malformed(word); }
    if last >= block.instances {
        let highest = block.instances - 1;
        let valid = if highest == 0 { "only instance 0" } else { `instances 0 to ${highest}` };
        let nearest = if first < highest { `${first}-${highest}` } else { highest };
        throw error("unknown-instance", `${block.name} has ${valid} on ${chip}, and no instance ${last}`)
            .help("the nearest is `" + word.name + "[" + nearest + "]`");
    }
    first..last + 1
}

private fn number(digits, word) {
    let value = -1;
    try {
        value = if digits.starts_with("0x") { parse_int(digits.sub_string(2), 16) } else { parse_int(digits) };
    } catch {}
    if value < 0 { throw malformed(word); }
    value
}
