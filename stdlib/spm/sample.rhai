//! A placed sample, in the shapes that its views need.
//! > import "spm/layout" as layout;
//! > import "spm/request" as request;
//! > let placed = layout::place(request::chip("gfx942", ()), [#{ label: "SQ_WAVES", block: "SQ", instance: 0, event: () }]);
//! Public.
import "spm/layout" as layout;

/// A sample's counters in the order asked for, each with the number of its `request`.
/// > sample::listed(placed)[0].label // => "SQ_WAVES"
fn listed(sample) {
    let listed = [];
    for (field, request) in sample.fields {
        if "order" !in field { continue; }
        listed.pad(field.order + 1, ());
        listed[field.order] = field + #{ request: request };
    }
    listed
}

/// Each line of a segment as its `runs` and its number of `free` slots. A run is the neighbouring
/// `slots`, from `slot` on, that hold one `field`, or its "low" or "high" `half`.
/// > sample::lines(placed, "global")[0].free // => 16 - 4
fn lines(sample, segment) {
    let lines = [];
    for (requests, index) in sample.layout.lines(segment) {
        let runs = [];
        for (request, slot) in requests {
            if slot > 0 && request == requests[slot - 1] {
                runs[-1].slots += 1;
                continue;
            }
            let field = sample.fields[request];
            let half = if field.lane == "both" { ["low", "high"][index % 2] };
            runs.push(#{ request: request, field: field, half: half, slot: slot, slots: 1 });
        }
        lines.push(#{ runs: runs, free: layout::LINE_SLOTS - requests.len() });
    }
    lines
}
