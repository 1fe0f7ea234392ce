//! The part of the command line that names a chip and its counters.
//! Public.
import "spm/chips" as chips;
import "spm/counters" as counters;
import "spm/mistakes" as mistakes;
import "spm/orders" as orders;

const CATALOGS = ["share/rocprofiler-sdk/config.yaml", "share/rocprofiler-sdk/counter_defs.yaml"];
// The views have a row or a column for each counter and engine.
const MAX_VALUES = 200000;

/// Adds the arguments that `read` needs to a command that has the positional `chip`.
/// > request::arguments(command().positional("chip", "GFX", "The chip"))
fn arguments(command) {
    command
        .positional("counters", "COUNTER", "Counters, such as SQ_WAVES or TCC_HIT[0-3]").many().optional()
        .option("file", "FILE", "Read counters from this file first, or - for standard input").short("f").many()
        .option("shader-engines", "N", "The number of shader engines, if not the chip's own").integer()
        .option("order", "ORDER", "The driver's order of counters [default: that of the ROCm under $ROCM_PATH]")
        .choices(orders::ORDERS.map(|order| order.name))
        .option("descriptor", "FILE", "The descriptor that the driver gave with the capture, which has each counter's slot")
        .conflicts_with(["order", "shader-engines"])
        .option("catalog", "FILE", "ROCm's config.yaml or counter_defs.yaml [default: the one under $ROCM_PATH]")
        .flag("no-catalog", "Take the counters' names on trust").conflicts_with("catalog")
}

/// The `chip`, the `counters` and the derived `metrics` that the command line asks for.
/// > request::read(#{ chip: "gfx942", counters: ["SQ_WAVES"], file: [], shader_engines: (), no_catalog: true }).counters.len // => 1
fn read(args) {
    let is_described = args.get("descriptor") != ();
    let name = args.chip.split(":")[0].to_lower();
    let chip = if is_described && args.get("pass") == () && name in chips::UNTABLED && name !in chips::chips() {
        chips::defaults() + #{ name: name, engines: 1, blocks: [] }
    } else {
        chip(args.chip, args.shader_engines)
    };
    chip.order = args.get("order");
    if chip.order == () && !is_described && rocm() != () { chip += orders::installed(rocm()); }
    let wanted = counters::with_metrics(chip, sources(args), catalog_path(args));
    if wanted.counters.len * chip.engines > global::MAX_VALUES {
        throw error("too-many-counters", `counters times shader engines may come to ${global::MAX_VALUES}`);
    }
    wanted + #{ chip: chip }
}

/// The lists of counters on the command line, each a `text` and its `path`.
/// > request::sources(#{ counters: ["SQ_WAVES"], file: [] }) // => [#{ path: (), text: "SQ_WAVES" }]
fn sources(args) {
    let sources = args.file.map(|path| #{ path: path, text: fs::read_text(path) });
    if !args.counters.is_empty { sources.push(#{ path: (), text: args.counters.join("\n") }); }
    sources
}

/// The catalogue that the command line names, or else the installed one, or `()`.
/// > request::catalog_path(#{ no_catalog: false, catalog: "config.yaml" }) // => "config.yaml"
fn catalog_path(args) {
    if args.no_catalog { return; }
    args.catalog ?? if rocm() != () { global::CATALOGS.map(|name| rocm().join(name)).find(|path| fs::exists(path)) }
}

/// The chip of a name or a target ID. `engines` replaces its own number, unless it is `()`.
/// > request::chip("gfx942:xnack-", ()).engines // => 4
fn chip(target, engines) {
    let known = chips::chips();
    let name = target.split(":")[0].to_lower();
    if name !in known { throw mistakes::unknown_chip(target, known.keys(), name in chips::UNTABLED); }
    let chip = chips::defaults() + known[name] + #{ name: name };
    chips::check(chip);
    import `spm/blocks/${chip.family}` as family;
    chip.blocks = family::blocks(chip);
    chip.properties = (chips::FAMILY_PROPERTIES.get(chip.family) ?? #{}) + chip.properties;
    chip.engines = engines ?? chip.engines;
    if chip.engines !in 1..=spm::MAX_ENGINES {
        throw error("bad-option", `a chip has 1 to ${spm::MAX_ENGINES} shader engines, not ${chip.engines}`);
    }
    chip
}

private fn rocm() {
    let root = console::env("ROCM_PATH") ?? "";
    if root != "" { fs::path(root) }
}
