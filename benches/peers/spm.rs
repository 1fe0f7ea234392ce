use std::process::Command;

use crate::race::{Paths, RHOC, Race};

/// As many counters as the first instance of each block can stream.
const BLOCKS: [(&str, usize); 9] = [
    ("CPC", 2),
    ("CPF", 2),
    ("SPI", 6),
    ("SQ", 8),
    ("TA", 2),
    ("TCA", 2),
    ("TCC", 4),
    ("TCP", 4),
    ("TD", 2),
];
const SAMPLE_SIZE: usize = 576;

pub fn races(paths: &Paths) {
    let block = |(name, count)| (0..count).map(move |event| format!("{name}_EVENT{event}\n"));
    let list: String = BLOCKS.into_iter().flat_map(block).collect();
    // This is the order of spmltgen.py.
    let layout = ["spm-layout", "gfx90a", "--no-catalog", "--order=request", "-f", "list"];

    if let Some([python, script]) = paths.get(["python", "spmltgen"]) {
        Race::new("lay out 32 SPM counters", &layout)
            .with_file("list", &list)
            .against("spmltgen.py", &[python, script, "gfx90a", "-f", "list"])
            .run();
    }
    // The script gets the layout as JSON, and then the samples.
    if let Some([python, script]) = paths.get(["numpy-python", "spm-totals"]) {
        let mut rows = Command::new(RHOC);
        // The newest order is the most work, since its samples may mark a value as unusable.
        let capture = ["gfx942", "--shader-engines=8", "--no-catalog", "--order=wide-first"];
        rows.arg("spm-layout").args(capture).args(list.lines()).args(["--format", "json"]);
        let totals =
            [&["spm-decode"], &capture[..], &["-f", "list", "samples", "--totals"]].concat();
        Race::new("total 1 GB of SPM samples", &totals)
            .with_file("list", &list)
            .with_file("layout.json", rows.output().unwrap().stdout)
            .with_file("samples", samples(1_000_000_000 / SAMPLE_SIZE))
            .against("NumPy", &[python, script, "layout.json", "samples"])
            .against("cat", &["cat", "samples"])
            .run();
    }
}

fn samples(count: usize) -> Vec<u8> {
    let sample: Vec<u8> = (0..SAMPLE_SIZE).map(|byte| (byte * 37) as u8).collect();
    let mut data = sample.repeat(count);
    for (index, sample) in data.as_chunks_mut::<SAMPLE_SIZE>().0.iter_mut().enumerate() {
        sample[..8].copy_from_slice(&(1000 * index as u64).to_le_bytes());
    }
    data
}
