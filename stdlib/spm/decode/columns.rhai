//! The columns of decoded samples: the counters, and then the derived metrics.
import "spm/sample" as sample;

/// A column for each counter, or for each counter and `engine`, and for each metric that can be
/// computed. Its `title` is unique. A counter's column is the sum of its `values`, which is never
/// above its `ceiling`, and a metric's has the `steps` of a formula.
fn of(sample, metrics, per_engine) {
    let counters = counters(sample);
    let columns = [];
    for counter in counters {
        let column = #{ name: counter.name, label: counter.label, engine: () };
        let copies = if counter.segment == "engine" { sample.chip.engines } else { 1 };
        column.ceiling = (if per_engine { 1 } else { copies } * counter.places.len) << min(counter.bits, 32);
        if per_engine {
            columns += by_engine(counter, sample.chip.engines).map(|part| column + part);
        } else {
            columns.push(column + #{ values: counter.places.map(|place| #{ request: place.request }) });
        }
    }
    if !metrics.is_empty { columns += computed(metrics, counters, sample.chip); }

    let uses = #{};
    for index in 0..columns.len {
        let engine = if columns[index].engine != () { `.se${columns[index].engine}` } else { "" };
        let label = columns[index].label;
        let count = (uses.get(label + engine) ?? 0) + 1;
        uses[label + engine] = count;
        columns[index].title = if count == 1 { label + engine } else { `${label}#${count}${engine}` };
    }
    columns
}

/// The counters with their `places`. One has several if each shader array or WGP counts it. A
/// place in the global segment may still be that of one `engine`.
private fn counters(sample) {
    let counters = [];
    for field in sample::listed(sample) {
        if "is_copy" !in field { counters.push(field + #{ places: [] }); }
        counters[-1].places.push(#{ request: field.request, engine: field.get("engine") });
    }
    counters
}

/// A counter's `values` on each `engine`, which is `()` for a counter that the chip has once.
private fn by_engine(counter, engines) {
    let parts = [];
    if counter.segment == "engine" {
        for engine in 0..engines {
            parts.push(#{ engine: engine, values: counter.places.map(|place| #{ request: place.request, engine: engine }) });
        }
        return parts;
    }
    for place in counter.places {
        if parts.is_empty || parts[-1].engine != place.engine { parts.push(#{ engine: place.engine, values: [] }); }
        parts[-1].values.push(#{ request: place.request });
    }
    parts
}

private fn computed(metrics, counters, chip) {
    import "spm/decode/formula" as formula;
    let by_identity = #{};
    for counter in counters { by_identity[`${counter.name}[${counter.instance}]`] = counter; }
    let columns = [];
    for metric in metrics {
        let lacking = metric.uses.find(|used| !by_identity.contains(`${used.name}[${used.instance}]`));
        if lacking != () {
            report(warning("partial-metric", `${metric.label} is not computed: ${lacking.label} is in another pass`));
            continue;
        }
        let values = #{};
        for used in metric.uses {
            if !values.contains(used.name) { values[used.name] = []; }
            for part in by_engine(by_identity[`${used.name}[${used.instance}]`], chip.engines) { values[used.name] += part.values; }
        }
        let steps = formula::steps(metric, values, chip.properties);
        if steps != () { columns.push(#{ name: metric.name, label: metric.label, engine: (), steps: steps }); }
    }
    columns
}
