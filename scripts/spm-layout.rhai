//! Show where each counter sits in a streaming performance monitor (SPM) sample.
//!
//! A counter is NAME, NAME[INSTANCE], NAME[FIRST-LAST] or NAME[*], perhaps followed by :EVENT.
//! The layout is the one that aqlprofile's source gives. It has not been checked on a GPU.
//!
//! Group: Trace and profile
//! Example: rhoc spm-layout gfx942 SQ_WAVES 'TCC_HIT[0-1]' --order wide-first
import "spm/layout" as layout;
import "spm/orders" as orders;
import "spm/passes" as passes;
import "spm/request" as request;

fn cli() {
    request::arguments(command().positional("chip", "GFX", "The chip, such as gfx942"))
        .option("format", "FORMAT", "How the layout is shown")
        .choices(["text", "table", "tsv", "csv", "json", "c", "map", "svg"]).defaults_to("text")
        .flag("passes", "Split the counters into the fewest passes that the chip can collect").conflicts_with("descriptor")
}

fn main(args) {
    let wanted = request::read(args);
    let samples = if args.descriptor != () {
        import "spm/descriptor" as spm_descriptor;
        [spm_descriptor::place(args.descriptor, wanted.chip, wanted.counters)]
    } else if args.passes {
        passes::split(wanted.chip, wanted.counters)
    } else {
        [layout::checked(wanted.chip, wanted.counters, "`--passes` splits the list")]
    };
    if args.descriptor == () { orders::check(samples, false); }

    let view = if args.format in ["table", "tsv", "csv", "json"] { "table" } else { args.format };
    import `spm/views/${view}` as view;
    view::show(samples, args.format);
}
