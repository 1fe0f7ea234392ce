//! Decode streaming performance monitor (SPM) samples into rows, totals, a trace or a plot.
//!
//! For raw samples, give the counters in the order in which they were collected, as for spm-layout.
//! The JSON of `rocprofv3 --spm` names its own counters. A derived metric gets a column of its own.
//! The layout is the one that aqlprofile's source gives. It has not been checked on a GPU.
//!
//! Group: Trace and profile
//! Example: rhoc spm-decode gfx942 results.json --totals
//! Example: rhoc spm-decode gfx942 samples.bin -f counters.txt --descriptor descriptor.bin --format csv
import "spm/decode" as decode;
import "spm/decode/capture" as capture;
import "spm/layout" as layout;
import "spm/orders" as orders;
import "spm/passes" as passes;
import "spm/request" as request;
import "spm/sample" as sample;

fn cli() {
    let start = command()
        .positional("chip", "GFX", "The chip, such as gfx942")
        .positional("samples", "SAMPLES", "The sample buffer or rocprofv3's JSON, or - for standard input");
    request::arguments(start)
        .option("pass", "N", "Decode this one of the passes that `spm-layout --passes` gives").integer()
        .option("format", "FORMAT", "How the samples are shown")
        .choices(["table", "tsv", "csv", "json", "perfetto", "svg"]).defaults_to("table")
        .flag("totals", "Show each counter's sum over all samples")
        .flag("per-engine", "Keep the shader engines apart, rather than adding them up")
        .option("clock-mhz", "MHZ", "The timestamp's rate, for a trace or a plot").integer().defaults_to(100)
        .option("header", "KIND", "What comes before the samples").choices(["auto", "kfd", "none"]).defaults_to("auto")
        .option("buffer-size", "BYTES", "The distance from one KFD header to the next").integer()
        .option("xcd", "K/N", "Decode only XCD K of the N in the file, counted from 0")
        .option("agent", "N", "Decode this one of the GPUs in a JSON file, counted from 1").integer()
}

fn main(args) {
    let input = stream::open(args.samples);
    if decode::is_json(input, args.samples) {
        import "spm/decode/rocprof" as rocprof;
        return decode::show_capture(rocprof::open(input, args), args);
    }
    if args.agent != () { throw error("bad-option", "`--agent` is for JSON, and these samples are raw").at(args.samples); }
    let wanted = request::read(args);
    decode::show_capture(capture::open(place(wanted, args), input, args) + #{ metrics: wanted.metrics }, args);
}

fn place(wanted, args) {
    let pass = if args.pass != () { passes::pick(passes::split(wanted.chip, wanted.counters), args.pass) };
    if args.descriptor != () {
        import "spm/descriptor" as spm_descriptor;
        return spm_descriptor::place(args.descriptor, wanted.chip, if pass == () { wanted.counters } else { sample::listed(pass) });
    }
    let sample = pass ?? layout::checked(wanted.chip, wanted.counters, "`--pass N` decodes one pass of the list");
    orders::check([sample], true);
    sample
}
