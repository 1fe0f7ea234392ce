//! Long arrays in pieces, for `par_map` to share out.

// Enough to repay a batch's set-up, and few enough to keep every core busy on one code object.
const SIZE = 128;

/// `items` as arrays of at most `SIZE`.
fn of(items) {
    let batches = [];
    for first in range(0, items.len, global::SIZE) { batches.push(items.extract(first, global::SIZE)); }
    batches
}
