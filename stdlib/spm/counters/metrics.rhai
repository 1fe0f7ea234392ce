//! Derived metrics, as the counters that they are computed from.
import "spm/counters/notation" as notation;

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

/// The metric that a word asks for: its `name`, its `label`, the `expressions` of the metrics that
/// it is made of, and the counters that it `uses`.
fn describe(word, entry, uses) {
    let instances = uses.map(|counter| counter.instance);
    let range = if word.instances !in [(), "*"] && !uses.is_empty {
        instances.sort();
        if instances[0] == instances[-1] { `[${instances[0]}]` } else { `[${instances[0]}-${instances[-1]}]` }
    };
    #{ name: entry.name, label: `${entry.name}${range}`, expressions: entry.expressions, uses: uses }
}

/// The counters, less the implied ones that the list has anyway.
fn without_repeats(counters) {
    let seen = #{};
    for counter in counters {
        if "implied" !in counter { seen[`${counter.name}[${counter.instance}]`] = true; }
    }
    let kept = [];
    for counter in counters {
        let identity = `${counter.name}[${counter.instance}]`;
        if "implied" !in counter || !seen.contains(identity) { kept.push(counter); }
        seen[identity] = true;
    }
    kept
}
