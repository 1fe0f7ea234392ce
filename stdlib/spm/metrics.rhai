//! Derived metrics, as the counters that they are computed from.
import "spm/layout" as layout;
import "spm/notation" as notation;

/// The counters that a metric `needs`, at every instance unless the word picks some.
fn expand(word, needs, blocks, chip) {
    let counters = [];
    let missing = [];
    for need in needs {
        let block = blocks.get(need.block);
        let counter = need + #{ label: need.name, instance: 0, implied: true };
        if block == () {
            missing.push(need.name);
        } else if block.instances == 1 {
            counters.push(counter);
        } else {
            counters += notation::at_instances(word, counter, block, chip);
        }
    }
    if !missing.is_empty() {
        report(warning("partial-metric", `${word.name} also needs ${missing.join(" and ")}, which SPM cannot stream`)
            .help("collect that with rocprof"));
    }
    counters
}

/// The counters, less the implied ones that the list has anyway.
fn without_repeats(counters) {
    let named = counters.filter(|| "implied" !in this);
    let repeats = layout::repeats(named + counters.filter(|| "implied" in this));
    let kept = [];
    let index = named.len();
    for counter in counters {
        if "implied" !in counter || !repeats.contains(`${index}`) { kept.push(counter); }
        if "implied" in counter { index += 1; }
    }
    kept
}
