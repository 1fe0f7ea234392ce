//! Samples as rows, totals or a trace. Nothing here keeps more than one piece of the file.
import "spm/decode/capture" as capture;
import "spm/decode/columns" as columns;
import "spm/layout" as layout;
import "spm/orders" as orders;

const MAX_GAPS_SHOWN = 8;
// Enough for most results of a metric.
const METRIC_WIDTH = 12;

/// Whether a stream is JSON. Raw samples may start with any byte, so one is not enough to tell.
fn is_json(input, path) {
    let start = input.peek(128);
    `${path}`.ends_with(".json") || start.find("rocprofiler-sdk-tool", 0) != ()
}

/// Prints the file `args.samples`, whose samples are like `sample`, as `args` asks.
fn show(sample, args) {
    orders::check([sample], true);
    show_capture(capture::open(sample, stream::open(args.samples), args), args);
}

/// Prints a capture as `args` asks.
fn show_capture(capture, args) {
    if args.totals && args.format in ["perfetto", "svg"] {
        throw error("bad-option", "totals are a table").help("use `--format table`, tsv, csv or json");
    }
    if args.clock_mhz < 1 { throw error("bad-option", "the clock must run at 1 MHz or more"); }

    let chip = capture.sample.chip;
    let columns = columns::of(capture.sample, capture.metrics, args.per_engine);
    if columns.is_empty { throw error("no-counters", "there is nothing to show"); }
    let counts = columns.filter(|column| "values" in column).map(|column| column.values);
    let formulas = columns.extract(counts.len).map(|column| column.steps);
    let decoder = capture.sample.layout.decoder(layout::TIMESTAMP, counts, orders::named(chip.order) + #{ formulas: formulas });
    if args.totals {
        show_totals(capture, decoder, columns, args);
    } else if args.format == "svg" {
        import "spm/decode/plot" as plot;
        plot::show(capture, decoder, columns, chip.name, args.clock_mhz);
    } else {
        show_rows(capture, decoder, switch args.format {
            "table" => aligned(columns),
            "tsv" => separated(columns, "\t"),
            "csv" => separated(columns, ","),
            "json" => objects(columns),
            "perfetto" => trace(columns, chip.name, args.clock_mhz),
        });
    }
    report_gaps(capture, decoder.gaps.map(|index| columns[index].title));
}

private fn report_gaps(capture, titles) {
    if titles.is_empty { return; }
    let shown = global::MAX_GAPS_SHOWN;
    let more = if titles.len > shown { ` and ${titles.len - shown} more` };
    let remedy = if capture.data == () && capture.sample.chip.order == () {
        "since ROCm 10.2, all ones marks such a value; for an earlier capture, give its `--order`"
    } else {
        "a counter may have overflowed: capture with a shorter interval"
    };
    let message = `some samples have no usable value of ${titles.extract(0, shown).join(", ")}${more}`;
    report(warning("no-value", `${message}; those are empty, and in no total`).at(capture.path).help(remedy));
}

private fn show_totals(capture, decoder, columns, args) {
    let totals = decoder.totals();
    capture::read(capture, decoder, |samples| totals.add(samples));
    let rows = columns.zip(totals.summaries, |column, summary| summary + #{ counter: column.label, engine: column.engine });
    let keys = if args.per_engine { ["counter", "engine"] } else { ["counter"] };
    table::of(keys + ["total", "samples", "mean"], rows).show(args.format);
}

/// A form is the parts of a `spm::template`, with the text that comes `first` and `last`.
private fn show_rows(capture, decoder, form) {
    let template = spm::template(form);
    console::write(form.first);
    capture::read(capture, decoder, |samples| template.show(samples));
    console::write(form.last);
}

private fn aligned(columns) {
    // Rows are printed before the largest value is known. At 100 MHz, 16 digits last three years.
    let time = #{ before: "", width: 16 };
    let digits = |column| if "ceiling" in column { `${column.ceiling}`.len } else { global::METRIC_WIDTH };
    let blanks = columns.map(|column| #{ before: "  ", width: max(column.title.len, digits.call(column)) });
    let header = "timestamp".format(`>${time.width}`);
    for (column, index) in columns { header += "  " + column.title.format(`>${blanks[index].width}`); }
    #{ first: header + "\n", time: time, columns: blanks, empty: "", decimals: 3, end: "\n", last: "" }
}

private fn separated(columns, separator) {
    let header = (["timestamp"] + columns.map(|column| column.title)).join(separator);
    let blanks = columns.map(|column| #{ before: separator });
    #{ first: header + "\n", time: #{ before: "" }, columns: blanks, empty: "", end: "\n", last: "" }
}

private fn objects(columns) {
    #{
        first: "[",
        time: #{ before: "\n{\"timestamp\":" },
        columns: columns.map(|column| #{ before: `,"${column.title}":` }),
        empty: "null",
        end: "}",
        separator: ",",
        last: "\n]\n",
    }
}

/// The Trace Event format: a counter event for each sample, whose arguments become the tracks.
/// An empty value is left out.
private fn trace(columns, chip, clock_mhz) {
    #{
        first: `{"displayTimeUnit":"ns","traceEvents":[`,
        time: #{ before: "\n" + `{"ph":"C","pid":1,"tid":1,"name":"${chip}","ts":` },
        ticks_per_unit: clock_mhz.to_float(),
        opening: `,"args":{`,
        columns: columns.map(|column| #{ before: `"${column.title}":` }),
        between: ",",
        end: "}}",
        separator: ",",
        last: "\n]}\n",
    }
}
