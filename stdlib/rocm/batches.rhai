//! Long arrays in pieces, for `par_map` to share out.

// Enough to repay a batch's set-up, and few enough to keep every core busy on one code object.
const SIZE = 128;

/// `items` as pieces, each #{ first, items }, where `first` is its start among all.
/// There is always one, which may be empty.
fn of(items) {
    let size = global::SIZE;
    let batches = [];
    // From the end, each piece is moved and not copied.
    for first in range((items.len - 1) / size * size, -1, -size) {
        batches.push(#{ first: first, items: items.split(first) });
    }
    batches.reverse();
    take(batches)
}
