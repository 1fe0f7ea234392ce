use crate::race::{Paths, Race};

/// Nothing else prunes a linked library, so the peer is a plain copy. `rocm-library` must have code
/// for gfx90a.
pub fn races(paths: &Paths) {
    if let Some([library]) = paths.get(["rocm-library"]) {
        Race::new("prune", &["prune", library, "--keep", "gfx90a", "-o", "out"])
            .against("cp", &["cp", "--reflink=never", library, "out"])
            .run();
    }
}
