//! Long arrays in pieces, for `par_map` to share out.

// Enough to repay a batch's set-up, and few enough to keep every core busy on one code object.
const SIZE = 128;

/// `items` as pieces, each #{ first, items }, where `first` is its start among all.
/// There is always one, which may be empty.
fn of(items) {
    let batches = [];
    for first in range(0, max(items.len, 1), global::SIZE) {
        batches.push(#{ first: first, items: items.extract(first, global::SIZE) });
    }
    batches
}
