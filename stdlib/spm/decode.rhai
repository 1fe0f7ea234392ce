//! Samples as rows, totals or a trace. Nothing here keeps more than one piece of the file.
import "spm/decode/capture" as capture;
import "spm/layout" as layout;
import "spm/sample" as sample;

/// Prints the file `args.samples`, whose samples are like `sample`, as `args` asks.
fn show(sample, args) {
    if args.totals && args.format in ["perfetto", "svg"] {
        throw error("bad-option", "totals are a table").help("use `--format table`, tsv, csv or json");
    }
    if args.clock_mhz < 1 { throw error("bad-option", "the clock must run at 1 MHz or more"); }

    let columns = columns(sample, args.per_engine);
    let decoder = sample.layout.decoder(layout::TIMESTAMP, columns);
    let capture = capture::open(sample, args);
    if args.totals {
        show_totals(capture, decoder, columns, args);
    } else if args.format == "svg" {
        import "spm/decode/plot" as plot;
        plot::show(capture, decoder, columns, sample.chip.name, args.clock_mhz);
    } else {
        show_rows(capture, decoder, switch args.format {
            "table" => aligned(columns),
            "tsv" => separated(columns, "\t"),
            "csv" => separated(columns, ","),
            "json" => objects(columns),
            "perfetto" => trace(columns, sample.chip.name, args.clock_mhz),
        });
    }
}

/// A column for each counter, or for each counter and `engine`. Its `title` is unique, and no
/// value is above its `ceiling`.
fn columns(sample, per_engine) {
    let columns = [];
    let uses = #{};
    for field in sample::listed(sample) {
        let count = (uses.get(field.label) ?? 0) + 1;
        uses[field.label] = count;
        let title = if count == 1 { field.label } else { `${field.label}#${count}` };
        let engines = if field.segment == "engine" { sample.chip.engines } else { 1 };
        if per_engine && field.segment == "engine" {
            for engine in 0..engines {
                columns.push(field + #{ title: `${title}.se${engine}`, engine: engine, ceiling: 1 << field.bits });
            }
        } else {
            columns.push(field + #{ title: title, engine: (), ceiling: engines << field.bits });
        }
    }
    columns
}

private fn show_totals(capture, decoder, columns, args) {
    let totals = decoder.totals();
    let samples = capture::read(capture, decoder, |samples| totals.add(samples));
    let rows = columns.zip(totals.sums, |column, total| #{
        counter: column.label,
        engine: column.engine,
        total: total,
        samples: samples,
        mean: if samples > 0 { total.to_float() / samples },
    });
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
    let blanks = columns.map(|column| #{ before: "  ", width: max(column.title.len, `${column.ceiling}`.len) });
    let header = "timestamp".format(`>${time.width}`);
    for (column, index) in columns { header += "  " + column.title.format(`>${blanks[index].width}`); }
    #{ first: header + "\n", time: time, columns: blanks, end: "\n", last: "" }
}

private fn separated(columns, separator) {
    let header = (["timestamp"] + columns.map(|column| column.title)).join(separator);
    let blanks = columns.map(|column| #{ before: separator });
    #{ first: header + "\n", time: #{ before: "" }, columns: blanks, end: "\n", last: "" }
}

private fn objects(columns) {
    #{
        first: "[",
        time: #{ before: "\n{\"timestamp\":" },
        columns: columns.map(|column| #{ before: `,"${column.title}":` }),
        end: "}",
        separator: ",",
        last: "\n]\n",
    }
}

/// The Trace Event format: a counter event for each sample, whose arguments become the tracks.
private fn trace(columns, chip, clock_mhz) {
    let blanks = columns.map(|column| #{ before: `,"${column.title}":` });
    blanks[0].before = `,"args":{"${columns[0].title}":`;
    #{
        first: `{"displayTimeUnit":"ns","traceEvents":[`,
        time: #{ before: "\n" + `{"ph":"C","pid":1,"tid":1,"name":"${chip}","ts":` },
        ticks_per_unit: clock_mhz.to_float(),
        columns: blanks,
        end: "}}",
        separator: ",",
        last: "\n]}\n",
    }
}
