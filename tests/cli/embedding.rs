//! rhoc as another program's library.

use rhoc::rhai::{Dynamic, Module};
use rhoc::{Console, Host, Library, Script, Status};

use crate::support::{Sandbox, project};

fn host() -> Host {
    Host::new(Library::default(), Console::in_memory())
}

#[test]
fn a_script_uses_the_programs_module_and_prints_to_memory() {
    let (mut host, mut acme) = (host(), Module::new());
    acme.set_native_fn("double", |n: i64| Ok(2 * n));
    host.engine_mut().register_static_module("acme", acme.into());
    let text = r#"fn f(n) { print("hello"); report(warning("odd", "hm")); acme::double(n) }"#;
    let value = host.call_script(&Script::new("mine", text), "f", [Dynamic::from(21_i64)]);
    assert_eq!(value.unwrap().as_int(), Ok(42));
    let said = host.session().console.take_transcript();
    assert_eq!((&*said.results, &*said.diagnostics[0].code), (&b"hello\n"[..], "odd"));
}

#[test]
fn a_label_can_stand_for_new_text() {
    let host = host();
    for n in 1..3 {
        let script = Script::new("mine", format!("fn f() {{ {n} }}"));
        assert_eq!(host.call_script(&script, "f", []).unwrap().as_int(), Ok(n));
    }
}

#[test]
fn errors_are_values_and_nothing_may_be_written() {
    let (host, sandbox) = (host(), Sandbox::new());
    let error = host.call("rocm/target", "from_user", ["gfx90a:turbo".into()]).unwrap_err();
    assert_eq!(error.code, "bad-target");
    let script = Script::new("mine", "fn f(path) { fs::write(path, \"\") }");
    let path = sandbox.path("x").display().to_string();
    assert_eq!(host.call_script(&script, "f", [path.into()]).unwrap_err().code, "write-denied");
}

#[test]
fn a_bundled_command_runs_in_memory() {
    let host = host();
    let script = host.library().scripts("targets").next().unwrap().unwrap();
    let words = vec![project("tests/fixtures/rocm/libmixed.so").into()];
    assert_eq!(host.run("targets", &script, words), Status::Success);
    let results = host.session().console.take_transcript().results;
    assert!(String::from_utf8(results).unwrap().contains("gfx1100"));
}
