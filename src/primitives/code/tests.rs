use super::*;

/// A made-up encoding. The first byte gives the number of words, and 0 is no instruction.
fn toy(code: &[u8]) -> Option<(usize, String)> {
    let bytes = code.get(..WORD * usize::from(code[0] % 4)).filter(|bytes| !bytes.is_empty())?;
    Some((bytes.len(), format!("op{} {}", code[0], hex::encode(bytes))))
}

fn texts(table: &Table, name: &str) -> Vec<String> {
    table.column(name).unwrap().iter().map(|cell| cell.to_string()).collect()
}

#[test]
fn the_cache_answers_as_the_decoder_would_and_spares_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let code: Vec<u8> = (0..4000).flat_map(|_| [random.u8(..4), random.u8(..2), 0, 0]).collect();
    let (mut cache, mut calls) = (Cache::default(), 0);
    for start in (0..code.len()).step_by(WORD).filter(|&start| code[start] != 0) {
        let found = cache.get(&code[start..], |code| {
            calls += 1;
            toy(code)
        });
        let found = found.map(|it| (it.size, it.mnemonic, it.operands.to_owned()));
        let found =
            found.map(|(size, at, rest)| (size, format!("{} {rest}", cache.mnemonics()[at])));
        assert_eq!(found, toy(&code[start..]));
    }
    // Two first words for each length, eight choices for each later word, and two cut short.
    assert!(calls <= 2 * (1 + 8 + 64) + 2, "{calls}");
}

#[test]
fn what_is_no_instruction_is_data() {
    let code = [0, 0, 0, 9, 1, 0, 0, 0, 2, 0, 0, 0, 7];
    let routine = Routine { number: 0, address: 16, code: &code };
    let decoded = tabulate(&[routine], &mut Cache::default(), toy);
    let mnemonics = decoded.mnemonics.clone();
    let table = decoded.with_meanings(&mnemonics).unwrap();
    assert_eq!(texts(&table, "address"), ["16", "20", "24", "28"]);
    assert_eq!(texts(&table, "mnemonic"), [".long", "op1", ".long", ".byte"]);
    assert_eq!(texts(&table, "operands"), ["0x09000000", "01000000", "0x00000002", "0x07"]);
}

#[test]
fn a_register_is_a_whole_word_or_the_end_of_a_range() {
    assert_eq!(highest_register("r1, -|r[4:7]|, r3.h", 'r'), Some(7));
    assert_eq!(highest_register("[r20, r9] attr31 r_64 row:5 r12x", 'r'), Some(20));
    assert_eq!(highest_register("s1, r[", 'r'), None);
}

#[test]
fn a_script_cannot_load_a_library_of_its_choice() {
    let [backend, triple, processor, features] = Default::default();
    let target = Target { backend, triple, processor, features, repairs: Vec::new() };
    for path in ["/tmp/libLLVM.so", "libLLVM.so", "/usr/lib/../../tmp/libLLVM.so"] {
        assert!(matches!(Decoder::open(path.as_ref(), target.clone()), Err(Error::Untrusted)));
    }
}

/// The flow of one routine, whose rows each have a jump and whether they stop. A row's address is
/// its number.
fn flow_of(rows: &[(Option<i64>, bool)]) -> Table {
    let rows = rows.iter().zip(0..).map(|(&(jump, stops), address)| {
        [Cell::Int(0), Cell::Int(address), jump.map_or(Cell::Null, Cell::Int), Cell::Bool(stops)]
    });
    flow::analyse(&Table::from_rows(["routine", "address", "jump", "stops"], rows)).unwrap()
}

#[test]
fn loops_nest_and_a_block_out_of_line_is_no_loop() {
    let (plain, end) = ((None, false), (None, true));
    let maybe = |to| (Some(to), false);
    let table =
        flow_of(&[maybe(6), plain, plain, maybe(2), maybe(1), end, (Some(1), true), maybe(99)]);
    assert_eq!(texts(&table, "depth"), ["0", "1", "2", "2", "1", "0", "0", "0"]);
    assert_eq!(texts(&table, "loop"), ["", "1", "2", "2", "1", "", "", ""]);
    assert_eq!(texts(&table, "label"), ["", "1", "2", "", "", "", "3", ""]);
    assert_eq!(texts(&table, "to_label"), ["3", "", "", "2", "1", "", "1", ""]);
    assert_eq!(texts(&table, "reached")[6..], ["true", "false"]);
}

#[test]
fn a_row_is_in_a_loop_exactly_if_it_leads_back_to_itself() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let row = |_| (Some(random.i64(0..40)).filter(|&to| to < 14), random.u8(..4) == 0);
        let rows: Vec<_> = (0..12).map(row).collect();
        let after = |row: usize| {
            let (jump, stops) = rows[row];
            let next = [jump.map(|to| to as usize), Some(row + 1).filter(|_| !stops)];
            next.into_iter().flatten().filter(|&next| next < 12)
        };
        for (row, depth) in texts(&flow_of(&rows), "depth").iter().enumerate() {
            let mut seen: std::collections::BTreeSet<_> = after(row).collect();
            for _ in 0..12 {
                seen.extend(seen.clone().into_iter().flat_map(after));
            }
            assert_eq!(depth != "0", seen.contains(&row), "row {row} of {rows:?}");
        }
    }
}
