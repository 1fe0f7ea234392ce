//! The part of the command line that names a chip and its counters.
//! Public.
import "spm/chips" as chips;
import "spm/counters" as counters;
import "spm/mistakes" as mistakes;

const CATALOG = "share/rocprofiler-sdk/counter_defs.yaml";
// The views have a row or a column for each counter and engine.
const MAX_VALUES = 200000;

/// Adds the arguments that `read` needs to a command that has the positional `chip`.
/// > request::arguments(command().positional("chip", "GFX", "The chip"))
fn arguments(command) {
    command
        .positional("counters", "COUNTER", "Counters, such as SQ_WAVES or TCC_HIT[0-3]").many().optional()
        .option("file", "FILE", "Read counters from this file first, or - for standard input").short("f").many()
        .option("shader-engines", "N", "The number of shader engines, if not the chip's own").integer()
        .option("catalog", "FILE", "ROCm's counter_defs.yaml [default: the one under $ROCM_PATH]")
        .flag("no-catalog", "Take the counters' names on trust").conflicts_with("catalog")
}

/// The `chip` and the `counters` that the command line asks for.
/// > request::read(#{ chip: "gfx90a", counters: ["SQ_WAVES"], file: [], shader_engines: (), no_catalog: true }).counters.len // => 1
fn read(args) {
    let chip = chip(args.chip, args.shader_engines);
    let sources = args.file.map(|path| #{ path: path, text: fs::read_text(path) });
    if !args.counters.is_empty { sources.push(#{ path: (), text: args.counters.join("\n") }); }
    let catalog = if !args.no_catalog { args.catalog ?? installed_catalog() };
    let counters = counters::read(chip, sources, catalog);
    if counters.len * chip.engines > global::MAX_VALUES {
        throw error("too-many-counters", `counters times shader engines may come to ${global::MAX_VALUES}`);
    }
    #{ counters: counters, chip: chip }
}

/// The chip of a name or a target ID. `engines` replaces its own number, unless it is `()`.
/// > request::chip("gfx90a:xnack-", ()).engines // => 8
fn chip(target, engines) {
    let known = chips::chips();
    let name = target.split(":")[0].to_lower();
    if name !in known { throw mistakes::unknown_chip(target, known.keys()); }
    let chip = chips::defaults() + known[name] + #{ name: name };
    chips::check(chip);
    import `spm/blocks/${chip.family}` as family;
    chip.blocks = family::blocks(chip);
    chip.engines = engines ?? chip.engines;
    if chip.engines !in 1..=spm::MAX_ENGINES {
        throw error("bad-option", `a chip has 1 to ${spm::MAX_ENGINES} shader engines, not ${chip.engines}`);
    }
    chip
}

private fn installed_catalog() {
    let root = console::env("ROCM_PATH") ?? "";
    let path = fs::path(root).join(global::CATALOG);
    if root != "" && fs::exists(path) { path }
}
