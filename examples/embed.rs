//! Converts CUDA text in memory, with a rule that calls a function of this program.
//!
//! Run it with `cargo run --example embed`.

use rhoc::rhai::{Array, Dynamic};
use rhoc::{Console, Diagnostic, Host, Library, Script};

const SCRIPT: &str = r#"
import "hipify/convert" as convert;

fn hipify(path, text) {
    let set = convert::rules(#{});
    set.rewrite("pool_alloc($size)", |m| `pool_alloc(${m.size}, ${pool_name()})`);
    let source = convert::source(set, source::parse(path, text));
    [source.rewritten().text, source.findings]
}
"#;

const CUDA: &str = r#"#include <cuda_runtime.h>

void clear(int n) { cudaMemset(pool_alloc(n), 0, n); }
__device__ void quit() { asm("exit;"); }
"#;

fn main() -> Result<(), Diagnostic> {
    // The bundled scripts alone, and a console that prints nothing.
    let mut host = Host::new(Library::default(), Console::in_memory());
    host.engine_mut().register_fn("pool_name", || "HIP_POOL");

    let arguments = ["clear.cu", CUDA].map(Dynamic::from);
    let result = host.call_script(&Script::new("example", SCRIPT), "hipify", arguments)?;

    let [text, findings] = <[_; 2]>::try_from(result.cast::<Array>()).expect("the script's pair");
    print!("{text}");
    for finding in findings.cast::<Array>().into_iter().map(Dynamic::cast::<Diagnostic>) {
        let place = finding.place.as_ref().map(ToString::to_string).unwrap_or_default();
        println!("// {} at {place}", finding.code);
    }
    Ok(())
}
