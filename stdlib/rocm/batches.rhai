//! Long arrays in pieces, so that `par_map` can share out the kernels of one object.

/// `items` as pieces of at most `size`, each #{ first, items }, where `first` is its start among all.
/// There is always one, which may be empty.
fn of(items, size) {
    let batches = [];
    // From the end, each piece is moved and not copied.
    for first in range((items.len - 1) / size * size, -1, -size) {
        batches.push(#{ first: first, items: items.split(first) });
    }
    batches.reverse();
    take(batches)
}
