//! Where control can go within each routine: labels, loops and what is reached at all.

use crate::primitives::table::{self, Cell, ColumnBuilder, Table};

/// Each level of loops costs a pass over its blocks. Deeper loops count as part of this level.
const MAX_DEPTH: i64 = 32;

/// Instructions that always run together.
#[derive(Default)]
struct Block {
    /// The row of the first.
    start: usize,
    label: Option<i64>,
    /// The block that the last one jumps to, and the one that it runs on into.
    next: [Option<usize>; 2],
    /// The first block of the innermost loop that holds this one.
    header: Option<usize>,
    depth: i64,
    is_reached: bool,
}

/// `rows`, which have `routine`, `address`, `jump` (an address) and `stops` (whether the next row
/// never follows), with these columns:
///
/// - `label`: for a row that is jumped to, its number among such rows of its routine;
/// - `to_label`: that of the row that this one jumps to, if it is in the routine;
/// - `loop` and `depth`: where the innermost loop around the row is entered, and how many there are;
/// - `starts_loop`: whether a loop is entered here;
/// - `reached`: whether a path leads here from the routine's first row.
pub fn analyse(rows: &Table) -> table::Result<Table> {
    let integers = |name| -> table::Result<Vec<_>> {
        Ok(rows.column(name)?.iter().map(Cell::integer).collect())
    };
    let (addresses, jumps) = (integers("address")?, integers("jump")?);
    let stops: Vec<_> = rows.column("stops")?.iter().map(|it| it == Cell::Bool(true)).collect();
    let names = ["label", "to_label", "loop", "depth", "reached", "starts_loop"];
    let mut columns = names.map(|_| ColumnBuilder::with_capacity(rows.len()));
    let cell = |value: Option<i64>| value.map_or(Cell::Null, Cell::Int);
    let mut first = 0;
    for routine in integers("routine")?.chunk_by(|a, b| a == b) {
        let own = first..first + routine.len();
        first = own.end;
        let addresses = &addresses[own.clone()];
        let mut blocks = blocks(addresses, &jumps[own.clone()], &stops[own]);
        mark_reached(&mut blocks);
        mark_loops(&mut blocks);
        for (index, block) in blocks.iter().enumerate() {
            let end = blocks.get(index + 1).map_or(routine.len(), |next| next.start);
            let to_label = block.next[0].and_then(|next| blocks[next].label);
            let header = block.header.and_then(|header| addresses[blocks[header].start]);
            for row in block.start..end {
                columns[0].push(cell(block.label.filter(|_| row == block.start)));
                columns[1].push(cell(to_label.filter(|_| row + 1 == end)));
                columns[2].push(cell(header));
                columns[3].push(Cell::Int(block.depth));
                columns[4].push(Cell::Bool(block.is_reached));
                columns[5].push(Cell::Bool(row == block.start && block.header == Some(index)));
            }
        }
    }
    let mut added = names.into_iter().zip(columns);
    added.try_fold(rows.clone(), |rows, (name, column)| rows.with(name, column.finish()))
}

fn blocks(addresses: &[Option<i64>], jumps: &[Option<i64>], stops: &[bool]) -> Vec<Block> {
    let landing = |row: usize| addresses.binary_search(&Some(jumps[row]?)).ok();
    let mut is_label = vec![false; addresses.len()];
    (0..addresses.len()).filter_map(landing).for_each(|row| is_label[row] = true);
    let starts: Vec<_> = (0..addresses.len())
        .filter(|&row| row == 0 || is_label[row] || stops[row - 1] || jumps[row - 1].is_some())
        .collect();
    let mut labels = 1..;
    let block = |(index, &start): (usize, &usize)| {
        let last = starts.get(index + 1).unwrap_or(&addresses.len()) - 1;
        let jumped_to = landing(last).and_then(|row| starts.binary_search(&row).ok());
        let following = Some(index + 1).filter(|&next| next < starts.len() && !stops[last]);
        let label = if is_label[start] { labels.next() } else { None };
        Block { start, label, next: [jumped_to, following], ..Block::default() }
    };
    starts.iter().enumerate().map(block).collect()
}

fn mark_reached(blocks: &mut [Block]) {
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut blocks[index].is_reached, true) {
            pending.extend(blocks[index].next.into_iter().flatten());
        }
    }
}

/// A loop is a set of blocks that all lead to each other. The loops inside it are those that are
/// left without its header. A backward jump alone is no loop: compilers move blocks out of line.
fn mark_loops(blocks: &mut [Block]) {
    let mut sources = vec![Vec::new(); blocks.len()];
    for (index, block) in blocks.iter().enumerate() {
        block.next.iter().flatten().for_each(|&next| sources[next].push(index));
    }
    let mut is_open = vec![false; blocks.len()];
    let mut pending = vec![(Vec::from_iter(0..blocks.len()), 1)];
    while let Some((region, depth)) = pending.pop() {
        for mut members in components(blocks, &sources, &region, &mut is_open) {
            members.sort_unstable();
            if members.len() == 1 && !sources[members[0]].contains(&members[0]) {
                continue;
            }
            let is_outside = |source| members.binary_search(source).is_err();
            let entry =
                members.iter().position(|&it| it == 0 || sources[it].iter().any(is_outside));
            let header = members.remove(entry.unwrap_or(0));
            for &member in members.iter().chain([&header]) {
                (blocks[member].header, blocks[member].depth) = (Some(header), depth);
            }
            if depth < MAX_DEPTH {
                pending.push((members, depth + 1));
            }
        }
    }
}

/// The strongly connected parts of `region`, by Kosaraju's two searches. `is_open` marks the blocks
/// that a search has yet to visit, and is all false before and after.
fn components(
    blocks: &[Block],
    sources: &[Vec<usize>],
    region: &[usize],
    is_open: &mut [bool],
) -> Vec<Vec<usize>> {
    region.iter().for_each(|&block| is_open[block] = true);
    let mut finished = Vec::with_capacity(region.len());
    let mut stack: Vec<_> = region.iter().map(|&block| (block, false)).collect();
    while let Some((block, is_done)) = stack.pop() {
        if is_done {
            finished.push(block);
        } else if std::mem::take(&mut is_open[block]) {
            stack.push((block, true));
            stack.extend(blocks[block].next.iter().flatten().map(|&next| (next, false)));
        }
    }
    region.iter().for_each(|&block| is_open[block] = true);
    let (mut components, mut stack) = (Vec::new(), Vec::new());
    for &root in finished.iter().rev() {
        let mut members = Vec::new();
        stack.push(root);
        while let Some(block) = stack.pop() {
            if std::mem::take(&mut is_open[block]) {
                members.push(block);
                stack.extend(&sources[block]);
            }
        }
        if !members.is_empty() {
            components.push(members);
        }
    }
    components
}
