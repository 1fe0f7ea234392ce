//! The JSON of `rocprofv3 --spm`, which has a record for each value, as a capture of samples.
import "spm/chips" as chips;
import "spm/counters/catalog" as catalog;
import "spm/counters/list" as list;
import "spm/counters/metrics" as metrics;
import "spm/counters/notation" as notation;
import "spm/decode/capture" as capture;
import "spm/layout" as layout;
import "spm/request" as request;

const SHAPE = #{
    lists: "rocprofiler-sdk-tool.callback_records.spm_counter_collection.records",
    series: ["counter_id.handle", "instance_id"],
    time: "timestamp",
    value: "value",
};
// The lowest bit of each coordinate in an instance ID, where each has six.
const COORDINATES = #{ xcd: 0, die: 6, engine: 12, array: 24, wgp: 30, instance: 36 };
// Wider than any count, so that none is taken for the mark of an unusable value.
const BITS = 48;
const PIECE_SIZE = 1 << 19;
const MAX_BYTES = 2 << 30;
const MAX_SERIES = 200000;
const RAW_OPTIONS = ["order", "descriptor", "pass", "shader-engines", "buffer-size"];

/// The capture in the stream `input`, with the counters that `args` names, or else with all.
fn open(input, args) {
    let path = args.samples;
    let option = global::RAW_OPTIONS.find(|option| args[option.replaced("-", "_")] != ());
    if option != () { throw error("bad-option", "`--" + option + "` is for raw samples, and these are decoded").at(path); }
    let xcd = capture::xcd(args.xcd);
    let file = attempt(path, || read(input, args)) ?? exit(2);
    if (file.xcds > 1 && args.xcd == () && !args.totals) || xcd.count in 2..file.xcds {
        throw error("several-xcds", `this holds the samples of ${file.xcds} XCDs, and each takes its own`).at(path)
            .help(`choose an XCD: ``--xcd 0/${file.xcds}`` is the first, and ``--xcd 0/1`` takes the samples of all`);
    }
    if xcd.index >= file.xcds {
        throw error("bad-option", `there is no XCD ${xcd.index}: the last in this is ${file.xcds - 1}`).at(path);
    }

    let wanted = file.select(args);
    let fields = [layout::timestamp()];
    let targets = [];
    for counter in wanted.counters {
        for (place, index) in file.counters[counter.name].instances[counter.instance].values() {
            for series in place.series.filter(|series| series.writer % xcd.count == xcd.index) {
                targets.push(series + #{ request: fields.len });
            }
            let engine = if file.counters[counter.name].has_engines { place.engine };
            fields.push(counter + #{ segment: "global", lane: "both", bits: global::BITS, engine: engine, order: fields.len - 1 });
            if index > 0 { fields[-1].is_copy = true; }
        }
    }
    let placed = spm::place(fields, 1);
    let data = attempt(path, || file.records.pack(file.lists, targets, placed, layout::TIMESTAMP)) ?? exit(2);
    capture::of(#{ layout: placed, chip: file.chip, fields: fields }, data, path) + #{ metrics: wanted.metrics }
}

/// The `records` of one GPU, the numbers of their `lists`, its `chip`, and its `counters` and `xcds`.
private fn read(input, args) {
    let parsed = spm::records(|| next_piece(input), global::SHAPE);
    let agents = ();
    try {
        agents = agents(parsed.document);
    } catch (problem) {
        throw if type_of(problem) == "Diagnostic" { problem } else { damaged("it is not in the form that rocprofv3 writes") };
    }
    let agent = pick(agents, args.agent);
    let name = args.chip.split(":")[0].to_lower();
    if !name.is_identifier || (agent.properties.get("name") ?? name) != name {
        let own = `${agent.properties.get("name") ?? "another chip"}`;
        throw error("wrong-chip", `these samples are from ${own}, not ${name}`.printable());
    }
    let chip = chips::defaults() + #{ name: name, engines: 1, properties: agent.properties };
    let file = #{ path: args.samples, records: parsed.records, lists: agent.lists, chip: chip, xcds: 0, counters: #{} };
    let all = parsed.records.series(agent.lists);
    if all.is_empty { throw no_samples(); }
    if all.len > global::MAX_SERIES { throw damaged(`it has more than ${global::MAX_SERIES} series of values`); }
    for series in all {
        file.add(agent.counters.get(`${series.key[0]}`) ?? throw damaged(`it does not name counter ${series.key[0]}`), series);
    }
    file
}

private fn next_piece(input) {
    if input.offset > global::MAX_BYTES { throw error("too-large", "a JSON capture may have 2 GiB"); }
    input.take(global::PIECE_SIZE)
}

/// Each GPU of each process that has samples, with its `properties`, `counters` and `lists`.
private fn agents(document) {
    let agents = [];
    for process in document["rocprofiler-sdk-tool"] {
        let handles = [];
        let first = agents.len;
        for batch in process.callback_records.get("spm_counter_collection") ?? [] {
            let handle = batch.dispatch_data.dispatch_info.agent_id.handle;
            if handle !in handles {
                handles.push(handle);
                agents.push(agent(process, handle));
            }
            agents[first + handles.index_of(handle)].lists.push(batch.records);
        }
    }
    agents
}

private fn agent(process, handle) {
    let counters = #{};
    for counter in process.counters.filter(|counter| counter.agent_id.handle == handle) {
        if !counter.name.is_identifier || counter.name.len > 200 { throw damaged("a counter's name must be an identifier"); }
        let has_engines = (counter.get("dimensions") ?? []).some(|it| it.name == "DIMENSION_SHADER_ENGINE");
        counters[`${counter.id.handle}`] = #{ name: counter.name, has_engines: has_engines };
    }
    let properties = (process.get("agents") ?? []).find(|agent| agent.id.handle == handle);
    #{ properties: properties ?? #{}, counters: counters, lists: [] }
}

private fn pick(agents, number) {
    if agents.is_empty { throw no_samples(); }
    if number == () && agents.len > 1 {
        throw error("several-gpus", `this holds the samples of ${agents.len} GPUs or processes`)
            .help(`choose one with ``--agent N``, from 1 to ${agents.len}`);
    }
    if (number ?? 1) !in 1..=agents.len { throw error("bad-option", `there is no agent ${number}: this has ${agents.len}`); }
    agents[(number ?? 1) - 1]
}

/// Files a series under its counter, its instance and its place. A place has a series from each XCD.
private fn add(counter, series) {
    let at = #{};
    for name in global::COORDINATES.keys() { at[name] = (series.key[1] >> global::COORDINATES[name]) & 63; }
    this.xcds = max(this.xcds, at.xcd + 1);
    let name = counter.name;
    if !this.counters.contains(name) { this.counters[name] = counter + #{ instances: [] }; }
    this.counters[name].has_engines |= at.engine > 0;
    this.counters[name].instances.pad(at.instance + 1, #{});
    // Sorted as text, these keep an engine's places together.
    let place = [at.engine, at.array, at.wgp, at.die].map(|index| index.format("02")).join(" ");
    if !this.counters[name].instances[at.instance].contains(place) {
        this.counters[name].instances[at.instance][place] = #{ engine: at.engine, series: [] };
    }
    this.counters[name].instances[at.instance][place].series.push(#{ index: series.index, writer: at.xcd });
}

/// The `counters` and `metrics` that the command line names. As for rocprofv3, a counter without
/// brackets stands for all its instances.
private fn select(args) {
    let texts = [];
    for source in request::sources(args) { texts += list::words(source); }
    if texts.is_empty { texts = this.counters.keys(); }
    let names = #{};
    for name in this.counters.keys() { names[name.to_upper()] = name; }
    let catalog_path = request::catalog_path(args);

    let wanted = #{ counters: [], metrics: [] };
    for word in texts.map(|text| notation::parse(text)) {
        if word.name == () { throw notation::malformed(word); }
        let name = if this.counters.contains(word.name) { word.name } else { names.get(word.name.to_upper()) };
        if name != () {
            wanted.counters += this.instances(word, name);
        } else {
            let entry = if catalog_path != () { catalog::look_up(catalog_path, this.chip.name, [word]).entries.get(word.text) };
            if entry?.needs == () { throw this.unrecorded(word.name, ()); }
            let uses = [];
            for need in entry.needs {
                if !this.counters.contains(need.name) { throw this.unrecorded(need.name, entry.name); }
                uses += this.instances(word, need.name).map(|counter| counter + #{ implied: true });
            }
            wanted.counters += uses;
            wanted.metrics.push(metrics::describe(word, entry, uses));
        }
        list::check_size(wanted.counters.len);
    }
    wanted + #{ counters: metrics::without_repeats(wanted.counters) }
}

private fn instances(word, name) {
    let recorded = this.counters[name].instances.map(|places| !places.is_empty());
    let counter = #{ name: name, label: name, instance: 0 };
    if recorded.len == 1 && word.instances == () { return [counter]; }
    let block = #{ name: name, instances: recorded.len };
    let counters = notation::at_instances(word, counter, block, this.chip.name).filter(|counter| recorded[counter.instance]);
    if counters.is_empty { throw this.unrecorded(`${name}[${word.instances}]`, ()); }
    counters
}

private fn unrecorded(name, metric) {
    let reason = if metric != () { `, which ${metric} needs` };
    let others = if metric == () { `; a derived metric needs a catalogue that defines it for ${this.chip.name}` };
    error("unknown-counter", `this has no samples of ${name}${reason}`).at(this.path)
        .help(`it has ${this.counters.keys().join(", ")}${others}`)
}

private fn no_samples() {
    error("no-samples", "this has no SPM records").help("capture with `rocprofv3 --spm-beta-enabled --spm COUNTERS --output-format json`")
}

private fn damaged(cause) {
    error("bad-capture", `cannot use this capture: ${cause}`)
}
