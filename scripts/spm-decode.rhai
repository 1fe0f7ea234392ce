//! Decode streaming performance monitor (SPM) samples into rows, totals, a trace or a plot.
//!
//! Give the counters in the order in which they were collected, as for spm-layout.
//! The layout is the one that aqlprofile's source gives. It has not been checked on a GPU.
//!
//! Group: Trace and profile
import "spm/decode" as decode;
import "spm/layout" as layout;
import "spm/passes" as passes;
import "spm/request" as request;

fn cli() {
    let start = command()
        .positional("chip", "GFX", "The chip, such as gfx90a")
        .positional("samples", "SAMPLES", "The sample buffer, or - for standard input");
    request::arguments(start)
        .option("pass", "N", "Decode this one of the passes that `spm-layout --passes` gives").integer()
        .option("format", "FORMAT", "How the samples are shown")
        .choices(["table", "tsv", "csv", "json", "perfetto", "svg"]).defaults_to("table")
        .flag("totals", "Show each counter's sum over all samples")
        .flag("per-engine", "Keep the shader engines apart, rather than adding them up")
        .option("clock-mhz", "MHZ", "The timestamp's rate, for a trace or a plot").integer().defaults_to(100)
        .option("header", "KIND", "What comes before the samples").choices(["auto", "kfd", "none"]).defaults_to("auto")
        .option("buffer-size", "BYTES", "The distance from one KFD header to the next").integer()
        .option("xcd", "K/N", "Decode only the buffers of XCD K, of N that take turns in the file")
}

fn main(args) {
    let wanted = request::read(args);
    let sample = if args.pass == () {
        layout::checked(wanted.chip, wanted.counters, "`--pass N` decodes one pass of the list")
    } else {
        passes::pick(passes::split(wanted.chip, wanted.counters), args.pass)
    };
    decode::show(sample, args);
}
