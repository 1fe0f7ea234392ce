//! The orders in which the driver, aqlprofile, has placed counters, and which of them applies.

// A lane is sorted by `keys`, and then as the list is. `rank` is a block's place in its chip's
// table. `releases` are the ROCm versions that have the order, as 100 * major + minor. With
// `low_only` the driver reads 16 bits of each counter, and with `marks_gaps` all ones is no value.
export const ORDERS = [
    #{ name: "request",    keys: ["rank"],                      releases: 0..=700,     low_only: false, marks_gaps: false },
    #{ name: "instance",   keys: ["rank", "instance"],          releases: 714..=1000,  low_only: true,  marks_gaps: false },
    #{ name: "wide-first", keys: ["-bits", "rank", "instance"], releases: 1002..=9999, low_only: false, marks_gaps: true },
];
const CHOICES = "`--order request` (ROCm 7.0 and earlier), `instance` (7.14 and 10.0) or `wide-first` (10.2)";

// What the drivers after the first will not stream.
export const REFUSED = ["gfx908", "gfx90a", "gfx1030", "GDS", "SX"];

/// The row of `ORDERS` with this name. For `()` it is the first, but all ones is not taken for a count.
fn named(name) {
    if name == () { return global::ORDERS[0] + #{ marks_gaps: true }; }
    global::ORDERS.find(|order| order.name == name) ?? throw error("bad-option", "there is no order `" + name + "`")
}

/// The `order` of the ROCm in `root` and its `release`, or nothing where that is not known.
fn installed(root) {
    let path = root.join(".info/version");
    if !fs::exists(path) { return #{}; }
    let parts = text::regex("^([0-9]{1,2})[.]([0-9]{1,2})($|[^0-9])").captures(fs::read_text(path).trimmed());
    if parts == () { return #{}; }
    let number = 100 * parse_int(parts[1]) + parse_int(parts[2]);
    #{ order: global::ORDERS.find(|order| number in order.releases)?.name, release: `${parts[1]}.${parts[2]}` }
}

/// Counters that are in the first order, put in the order `name`.
fn arranged(counters, name) {
    if name in [(), global::ORDERS[0].name] { return counters; }
    let indices = keys(counters).with_column("index", counters.map(|counter, index| index));
    let arranged = [];
    for index in indices.sorted(named(name).keys + ["order"]).column("index") { arranged.push(counters[index]); }
    arranged
}

/// Says what the order of some samples rests on, and what their driver refuses. If nothing gives
/// the order and it matters, that is an error for `is_decoding`, and otherwise a note.
fn check(samples, is_decoding) {
    let chip = samples[0].chip;
    let is_chosen = chip.order != () && chip.release == ();
    if !is_chosen && order_matters(samples) {
        let release = if chip.release != () { `, and the order of ROCm ${chip.release} is not known` };
        let problem = `ROCm's releases order these counters differently${release}`;
        let remedy = "give the capture's `--descriptor FILE`, or " + global::CHOICES;
        if chip.order != () {
            report(note("installed-order", "the order is `" + chip.order + "`, as in the installed ROCm " + chip.release)
                .help(`for another ROCm, ${remedy}`));
        } else if is_decoding {
            throw error("unknown-order", problem).help(remedy);
        } else {
            report(note("unknown-order", problem + "; this is the order `request`").help(remedy));
        }
    }
    if chip.order != global::ORDERS[0].name { report_refusals(samples); }
}

private fn order_matters(samples) {
    for sample in samples {
        let counters = keys(sample.fields.extract(1));
        for lane in ["even", "odd"] {
            let members = counters.filter("lane", [lane, "both"]);
            let lanes = global::ORDERS.map(|order| members.sorted(["segment"] + order.keys + ["order"]).column("order"));
            let first = lanes[0];
            if lanes.some(|other| other != first) { return true; }
        }
    }
    false
}

private fn report_refusals(samples) {
    let chip = samples[0].chip;
    let asked = [chip.name];
    for sample in samples { asked += sample.fields.map(|field| field.block); }
    for name in global::REFUSED.filter(|name| name in asked) {
        let message = `the drivers of ROCm 7.14 and later refuse to stream ${name}`;
        report(if chip.order == () { note("driver-refuses", message) } else { warning("driver-refuses", message) });
    }
}

private fn keys(counters) {
    table::of(["order", "segment", "lane", "bits", "rank", "instance"], counters)
}
