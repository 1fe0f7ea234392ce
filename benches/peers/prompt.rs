use crate::race::{Paths, Race};

/// The prompt has no peer, so it runs beside a program that does nothing.
pub fn races(paths: &Paths) {
    let Some([library]) = paths.get(["rocm-library"]) else { return };
    let jobs = [
        ("open a library at the prompt", "file.kind"),
        ("read the kernel names that Tab offers", "file.kernel_names().len"),
    ];
    for (job, code) in jobs {
        Race::new(job, &["eval", code, library]).against("true", &["/bin/true"]).run();
    }
}
