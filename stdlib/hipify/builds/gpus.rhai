//! The GPUs that a port is for.
import "rocm/gpu" as gpu;

/// The `names` from a command line as the compiler spells them, each once. An unknown one is an error.
fn checked(names) {
    let targets = [];
    for name in names {
        let parts = name.trimmed().to_lower().split(":");
        let found = gpu::named(parts[0]);
        if found == () {
            let nearest = text::nearest(parts[0], gpu::all().column("name"));
            throw error("unknown-gpu", "`" + name.printable() + "` is not one of AMD's GPUs")
                .help(if nearest == () { "give a name such as gfx90a; `rocminfo` shows your own" } else { `did you mean ${nearest}?` });
        }
        parts[0] = found.name;
        let features = ["sramecc", "xnack"].filter(|feature| found[feature]);
        for setting in parts.extract(1) {
            if features.drain(|feature| setting in [feature + "+", feature + "-"]).is_empty() {
                throw error("unknown-gpu", `${found.name} cannot take the setting ` + "`" + setting.printable() + "` here")
                    .help("a GPU that has them takes `sramecc` and `xnack` once each, as in gfx90a:xnack+");
            }
        }
        if parts.join(":") !in targets { targets.push(parts.join(":")); }
    }
    targets
}

/// The help for a dropped architecture, in a run with these `options`. `how` says how a build chooses its GPUs.
fn advice(options, how) {
    if options.gpus.is_empty() { return "choose AMD's GPUs with `--gpu`, or " + how; }
    `the port is for ${options.gpus.join(", ")}, so no action is needed; a build can choose other GPUs ${how}`
}
