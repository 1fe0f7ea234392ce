//! Surfaces: the boundary mode that HIP's functions do not take, their layers, and the handle's type.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// How many coordinates each kind of surface takes.
const COORDINATES = #{ "1D": 1, "2D": 2, "3D": 3, Cubemap: 3, "1DLayered": 2, "2DLayered": 3, CubemapLayered: 3 };

// CUDA has one type for both handles, and HIP has two. Each has the function that makes it, and the other type.
const HANDLES = #{
    cudaSurfaceObject_t: #{ maker: "cudaCreateSurfaceObject", other: "cudaTextureObject_t" },
    cudaTextureObject_t: #{ maker: "cudaCreateTextureObject", other: "cudaSurfaceObject_t" },
};

fn rules(set) {
    for kind in global::COORDINATES.keys() {
        set.rewrite([`surf${kind}read`, `surf${kind}write`], |m| access(m.head(), kind));
    }
    set.watch(global::HANDLES.values().map(|handle| handle.maker));
    set.rewrite(global::HANDLES.keys(), |m| handle_type(m.head()));
}

private fn access(name, kind) {
    let open = name.next;
    while name.next == "<" && open.text !in ["(", ";", ""] { open = open.next; }
    if open != "(" || syntax::is_declaration(name) { return; }
    let arguments = open.inside.arguments;
    // `surf2Dread<float>(surface, x, y)` returns the value, and has no argument for it.
    let others = arguments.len() - global::COORDINATES[kind];
    let has_mode = others == 3 || others > 0 && "Boundary" in arguments[-1].text;
    let returns = name.next == "<" && name.text.ends_with("read") && others == if has_mode { 2 } else { 1 };
    if kind.ends_with("Layered") { return layered(name, has_mode, returns); }
    if returns { support::need(name, "surface_reads.h"); }
    if !has_mode { return; }
    let mode = arguments[-1];
    if mode.text in ["cudaBoundaryModeZero", "cudaBoundaryModeTrap"] {
        // Outside a surface, an AMD GPU reads 0 and writes nothing.
        mode.previous.to(mode).replace("");
    } else if name != "surf1Dread" {
        mode.warn("other-arguments", "HIP's `" + name.text + "` takes no boundary mode", "remove it, and for `cudaBoundaryModeClamp` clamp the coordinates");
    } else {
        mode.caution("other-arguments", "HIP ignores this boundary mode", "for `cudaBoundaryModeClamp`, clamp the coordinate");
    }
}

/// The boundary mode stays here, so that a call which would go to the wrong layer does not compile.
private fn layered(name, has_mode, returns) {
    let message = "ROCm's `" + name.text + "` takes the layer for a mipmap level";
    let help = "use an array with one more dimension and no `hipArrayLayered`, with functions such as `surf3Dwrite` and `tex3D`";
    // For a layered cubemap, HIP has one more coordinate where CUDA has the mode.
    let compiles = !returns && has_mode == ("Cubemap" in name.text);
    if !compiles { name.warn("surface-layer", message + ", and has other arguments", help); } else { name.caution("surface-layer", message, help); }
}

/// A variable or a member that is declared as one kind of handle, and only ever made as the other, gets that type.
private fn handle_type(type) {
    let name = type.next;
    if name.kind != "identifier" || name.next.text !in [";", "{", "="] { return; }
    let handle = global::HANDLES[type.text];
    let other = global::HANDLES[handle.other];
    if !is_made_by(name, other.maker) || is_made_by(name, handle.maker) { return; }
    let project = name.source.file.project;
    let has_namesake = project.reached(project.reaching([name.source.file])).some(|file| {
        file.open().uses_of(name.text).some(|found| found.previous == handle.other && found.next.text in [";", "{", "="])
    });
    if !has_namesake { type.source.rules.renamed(handle.other) }
}

private fn is_made_by(name, maker) {
    let file = name.source.file;
    let makers = file.project.using(maker);
    if makers.is_empty() { return false; }
    file.project.reaching([file]).some(|reader| reader in makers && reader.open().uses_of(maker).some(|call_site| {
        call_site.next.inside.arguments.get(0)?.last == name.text
    }))
}
