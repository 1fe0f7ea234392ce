//! Requests that an AMD GPU turns down at run time: too much shared memory, and filtering of float texels.

// What a block can have on every AMD GPU before gfx950.
export const SHARED_BYTES = 65536;

// CUDA wants one of these set before a launch with over 48 KiB, so no launch needs a look.
export const OPT_INS = "cudaFuncAttributeMaxDynamicSharedMemorySize CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";

fn rules(set) {
    set.rewrite(global::OPT_INS.words, |m| check_shared(m.span()));
    set.rewrite("cudaFilterModeLinear", |m| check_filter(m.span()));
}

private fn check_shared(attribute) {
    let args = attribute.enclosing.inside.arguments;
    if args.len != 3 || args[1] != attribute.text { return; }
    let size = args[2];
    let bytes = size.value ?? only_value(size);
    let limit = `most AMD GPUs give a block ${global::SHARED_BYTES / 1024} KiB of shared memory`;
    let help = "use a smaller tile, or choose one by the device's `sharedMemPerBlock`";
    if bytes == () {
        size.note("shared-memory-size", limit + ", and this may ask for more", help);
    } else if bytes > global::SHARED_BYTES {
        size.caution("shared-memory-size", limit + `, and this asks for ${bytes} bytes`, help);
    }
}

/// The value of a variable that the file sets only once, or `()`.
private fn only_value(name) {
    if name.len != 1 { return; }
    let settings = name.source.find(name.text + " = $value... ;");
    if settings.len == 1 { settings[0].value.value }
}

/// Flags a linear filter, unless the same texture reads integers as normalised floats.
private fn check_filter(mode) {
    let field = mode.previous.previous;
    if field != "filterMode" || mode.previous != "=" { return; }
    let texture = field.previous.previous.to(field.previous).text;
    let block = if mode.enclosing.is_empty { mode.source.span } else { mode.enclosing };
    if !block.find(texture + "readMode = cudaReadModeNormalizedFloat").is_empty { return; }
    mode.caution(
        "texture-filter",
        "gfx90a refuses to make a texture that filters float texels",
        "fetch the neighbours with `hipFilterModePoint`, and interpolate in the kernel",
    );
}
