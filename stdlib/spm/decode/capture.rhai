//! A file of samples: bare, or in the buffers that the KFD driver fills, each after a header.

const HEADER_SIZE = 32;
// Small enough to stay in the processor's cache between reading and decoding.
const PIECE_SIZE = 1 << 19;
const TO_THE_END = 1 << 62;

/// The capture of samples that are in memory, as `data`.
fn of(sample, data, path) {
    #{ sample: sample, metrics: [], path: path, data: data, sample_size: sample.layout.sample_size }
}

/// The capture in the stream `input`, which is the file `args.samples`. The `header`, `buffer_size`
/// and `xcd` of `args` say how it is framed.
fn open(sample, input, args) {
    let capture = of(sample, (), args.samples) + #{
        stream: input,
        buffer_size: args.buffer_size,
        xcd: xcd(args.xcd),
        needs_xcd: sample.chip.xcds && args.xcd == (),
    };
    capture.has_header = if args.header == "auto" { capture.starts_with_header() } else { args.header == "kfd" };
    if capture.has_header && header(capture.stream) == () {
        throw error("bad-header", "this does not start with a KFD buffer header").at(capture.path)
            .help("for bare samples, leave out `--header kfd`");
    }
    if !capture.has_header && (args.xcd != () || args.buffer_size != ()) {
        throw error("bad-option", "`--xcd` and `--buffer-size` need KFD headers, and this has none").at(capture.path);
    }
    capture
}

/// Calls `visit` with each run of samples, reports what is amiss, and returns the number of samples.
fn read(capture, decoder, visit) {
    capture.decoder = decoder;
    if capture.data != () {
        for start in range(0, capture.data.len, global::PIECE_SIZE) {
            visit.call(capture.decoder.feed(capture.data.slice(start, min(global::PIECE_SIZE, capture.data.len - start))));
        }
    } else if capture.has_header {
        capture.read_buffers(visit);
    } else {
        capture.read_samples(global::TO_THE_END, visit);
    }

    let decoder = capture.decoder;
    let suspicion = "check that the chip, the counters and the shader engines are those of the capture";
    if decoder.pending > 0 {
        let size = `${decoder.pending} of its ${capture.sample_size} bytes`;
        capture.warn("partial-sample", `the last sample has only ${size}, and is left out`,
            `if the file is whole, ${suspicion}`);
    } else if decoder.count == 0 {
        capture.warn("no-samples", "there is no sample in this", "check that the capture ran");
    }
    if decoder.first_reversal != () {
        let number = decoder.first_reversal + 1;
        capture.warn("time-reversal", `sample ${number} is older than the one before it`, suspicion);
    }
    decoder.count
}

/// The `kfd_ioctl_spm_buffer_header` that is next in a stream, or `()`. It has no magic number.
private fn header(stream) {
    let bytes = stream.peek(global::HEADER_SIZE);
    if bytes.len < global::HEADER_SIZE { return; }
    let is_reserved_zero = bytes.unsigned(12, 4) == 0 && bytes.unsigned(16, 8) == 0 && bytes.unsigned(24, 8) == 0;
    if is_reserved_zero {
        #{ version: bytes.unsigned(0, 4), size: bytes.unsigned(4, 4), has_data_loss: bytes.unsigned(8, 4) != 0 }
    }
}

/// The version, major in its top byte, is where bare samples have the low half of a timestamp.
private fn starts_with_header() {
    let version = header(this.stream)?.version ?? 0;
    if version == 0 || (version >> 24) > 15 || (version & 0xffffff) > 255 { return false; }
    // A timestamp can look like that by chance, but then the next one is a little later.
    let next = this.sample_size;
    let start = this.stream.peek(next + 8);
    start.len < next + 8 || start.unsigned(next + 4, 4) != start.unsigned(4, 4) || start.unsigned(next, 4) <= version
}

/// The driver goes on in the next buffer where one is full, even within a sample.
private fn read_buffers(visit) {
    let version = header(this.stream).version;
    let lossy = [];
    for index in 0..global::TO_THE_END {
        let start = this.stream.offset;
        let header = header(this.stream);
        if header?.version != version { break; }
        if index == 1 && this.needs_xcd {
            throw error("several-xcds", "this holds several buffers, and each XCD of the chip fills its own")
                .at(this.path)
                .help("choose an XCD: `--xcd 0/8` is the first of eight, and `--xcd 0/1` takes every buffer");
        }
        if this.buffer_size != () && global::HEADER_SIZE + header.size > this.buffer_size {
            throw error("bad-header", `the ${header.size} bytes of the buffer at byte ${start} overrun its size`)
                .at(this.path);
        }
        this.stream.skip(global::HEADER_SIZE);
        let is_wanted = index % this.xcd.count == this.xcd.index;
        let size = if is_wanted { this.read_samples(header.size, visit) } else { this.stream.skip(header.size) };
        if is_wanted && header.has_data_loss { lossy.push(start); }
        if size < header.size {
            let message = `the header at byte ${start} promises ${header.size} bytes, but only ${size} follow`;
            this.warn("truncated", message, "the file was cut short");
        }
        if this.buffer_size != () { this.stream.skip(this.buffer_size - (this.stream.offset - start)); }
        this.stream.skip_zeros(global::HEADER_SIZE);
    }

    if !lossy.is_empty() {
        let others = if lossy.len() > 1 { `, and in ${lossy.len() - 1} more` };
        this.warn("data-loss", `the driver set the data-loss flag in the header at byte ${lossy[0]}${others}`,
            "samples may be missing: capture with a longer interval or a larger buffer");
    }
    let end = this.stream.offset;
    let unread = this.stream.skip(global::TO_THE_END);
    if unread > 0 {
        this.warn("unread-bytes", `the ${unread} bytes from byte ${end} on belong to no header, and are left out`,
            "a buffer that was used before ends in old samples: `--buffer-size BYTES` steps over them");
    }
}

/// Decodes the next `size` bytes, and returns how many there were.
private fn read_samples(size, visit) {
    let whole_samples = max(1, global::PIECE_SIZE / this.sample_size) * this.sample_size;
    let done = 0;
    while done < size {
        let piece = this.stream.take(min(size - done, whole_samples - this.decoder.pending));
        if piece.len == 0 { break; }
        done += piece.len;
        visit.call(this.decoder.feed(piece));
    }
    done
}

private fn warn(code, message, remedy) {
    report(warning(code, message).at(this.path).help(remedy));
}

/// The `index` and `count` of `--xcd K/N`.
fn xcd(option) {
    if option == () { return #{ index: 0, count: 1 }; }
    let parts = text::regex("^([0-9]{1,3})/([0-9]{1,3})$").captures(option);
    if parts == () || parse_int(parts[1]) >= parse_int(parts[2]) {
        throw error("bad-option", "`--xcd " + option + "` is not K/N with K below N").help("the first of eight is 0/8");
    }
    #{ index: parse_int(parts[1]), count: parse_int(parts[2]) }
}
