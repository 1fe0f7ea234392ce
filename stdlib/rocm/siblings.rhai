//! Files that exist once per GPU, such as Tensile's, and that a library opens by their names.

import "rocm/target" as target;

// What such a file holds, by its extension. A file of any other kind is no sibling, whatever its name.
export const KINDS = #{ co: "code", hsaco: "code", hipfb: "code", kpack: "code", dat: "index", yaml: "index" };

// A GPU as a word of a path, and its settings, as in "Kernels.so-000-gfx90a-xnack-.hsaco".
const NAME = text::regex(
    "^(.*[^A-Za-z0-9])?(gfx[0-9]{1,2}(?:-[0-9]+)?-generic|gfx[0-9]{2,3}[0-9a-f])((?:[-_:](?:sramecc|xnack)[+-])*)([^A-Za-z0-9].*)$");

/// What a file's `path`, within the folder or package that was given, says about it; () if it is no sibling.
///   target   the target ID in its name or, failing that, in the name of a folder above it
///   kind     "code", or "index" for a list of what the code files hold
///   family   its folder, with `*` for a GPU. The whole folder is one family, because GPUs differ in the files they need
/// > siblings::of("library/Kernels.so-000-gfx90a-xnack-.hsaco") // => #{ target: "gfx90a:xnack-", kind: "code", family: "library" }
/// > siblings::of("hsa/gfx942/fmha/forward.co").family // => "hsa/*"
fn of(path) {
    let path = fs::path(path);
    let kind = global::KINDS.get(path.extension) ?? return;
    let found = global::NAME.captures(`${path}`) ?? return;
    let settings = text::regex("(sramecc|xnack)[+-]").find_all(found[3]);
    let id = target::to_id(target::parse(([found[2]] + settings).join(":")));
    let folder = if "/" in found[4] { `${found[1]}*${found[4].split("/")[0]}` } else { `${path.parent}` };
    #{ target: id, kind: kind, family: folder.replaced(found[2], "*") }
}
