//! What becomes of one bundle or offload binary. `how` is as in `rocm/repack`.

import "rocm/parts" as parts;
import "rocm/prune/needed" as needed;

const PAGE = 4096;

/// The key in `how.swaps` for the entry `id` of a `container` that is part of the bytes `file`.
fn swap_key(container, id, file) {
    `${container.bytes.offset_in(file)} ${id}`
}

/// The rows of the entries that stay.
fn kept(container, how) {
    let listed = container.entries();
    if how.keep.is_empty { return listed; }
    // An empty entry costs nothing, and is no reason to drop generic code.
    listed.filter("id", listed.filter("size", 0).column("id") + needed::entries(listed.filter("size > 0").column("id"), how.keep))
}

/// Each entry that stays, as [ID, contents].
fn contents(container, how) {
    // Unpacking to the end checks the hash, which a new bundle would otherwise vouch for.
    let payload = container.payload(container.compression?.size ?? 0);
    let entries = [];
    for entry in kept(container, how) {
        let old = if entry.size == 0 { bytes::of("") } else { payload.slice(entry.offset, entry.size) };
        entries.push([entry.id, how.swaps.get(swap_key(container, entry.id, how.file)) ?? old]);
    }
    entries
}

/// Whether nothing is left of a container. An offload binary has one image, and goes with that. A
/// bundle always stays, since the host's code registers it.
fn is_dropped(container, how) {
    container.format == "offload binary" && kept(container, how).len == 0
}

/// The container as it should be, or () if it is so already.
fn changed(container, how) {
    if !container.format.ends_with("bundle") { return; }
    let listed = container.entries();
    let ids = kept(container, how).column("id");
    let is_swapped = ids.some(|id| how.swaps.contains(swap_key(container, id, how.file)));
    let is_packed = container.compression != ();
    let will_pack = is_packed || (how.compress && can_be_packed(ids));
    if ids.len == listed.len && !is_swapped && will_pack == is_packed { return; }

    let plain = splice::bundle(contents(container, how), alignment(listed));
    let result = if will_pack { bundle::compress(plain.joined()) } else { plain };
    container.bytes.release();
    result
}

/// Only the runtime's way of finding code objects is known to see through compression.
private fn can_be_packed(ids) {
    let device = ids.filter(|id| !id.starts_with("host-"));
    !device.is_empty && device.all(|id| id.starts_with(parts::CODE_ID))
}

/// The alignment that the bundle's entries had, up to a page.
private fn alignment(listed) {
    let bits = global::PAGE;
    for offset in listed.filter("size > 0").column("offset") { bits |= offset; }
    bits & -bits
}
