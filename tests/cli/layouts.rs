//! Sizes, offsets and the values of macros beside the compiler's, and the bindings that use them.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::{Sandbox, project};

/// Has `cc` check all that rhoc says of a header. Gives the number of types that it checked.
fn check(sandbox: &Sandbox, header: &[&str], flags: &[&str]) -> usize {
    let script = project("tests/fixtures/layout/checks.rhai");
    let run = ["run", script.to_str().unwrap(), "--deny-warnings"];
    let checks = sandbox.rhoc(&[&run, header, flags].concat()).exits(0).stdout;
    sandbox.write("checks.c", &checks);
    let cc = ["-std=gnu17", "-w", "-Wno-packed-bitfield-compat", "-o", "checks", "checks.c"];
    sandbox.tool("cc", &[&cc, flags].concat());
    sandbox.tool(sandbox.path("checks"), &[]);
    checks.matches("SAME(sizeof").count()
}

/// Checks each of `headers` under the folder `include`, with all that it includes from there.
fn check_all(include: &Path, flag: &str, headers: &str) {
    let sandbox = Sandbox::new();
    for name in headers.split(' ') {
        let [header, part] =
            [&include.join(name), include].map(|path| path.to_str().unwrap().to_owned());
        let checked =
            check(&sandbox, &[&header, "--part", &part], &[flag, "-D__HIP_PLATFORM_AMD__"]);
        assert!(checked >= 50, "{header} has only {checked} types");
    }
}

#[test]
#[ignore = "needs the headers of ROCm, zlib and SQLite"]
fn real_headers_are_laid_out_as_by_the_compiler() {
    let rocm = "hip/hip_runtime_api.h hsa/hsa_ext_amd.h";
    let others = "hsa/amd_hsa_kernel_code.h hsa/amd_hsa_queue.h hsakmt.h zlib.h sqlite3.h";
    check_all(Path::new("/usr/include"), "--sysroot=/", &format!("{rocm} {others}"));

    let default = || std::env::home_dir().unwrap().join(".cache/rhoc-data");
    let data = std::env::var_os("RHOC_DATA").map_or_else(default, PathBuf::from);
    let hip7 = data.join("hip7").canonicalize().expect("run tools/install-rocm");
    check_all(&hip7, &format!("-I{}", hip7.display()), "hip/hip_runtime_api.h");
    if let Some(own) = std::env::var_os("RHOC_TEST_ROCM") {
        let include = Path::new(&own).join("include");
        return check_all(&include, &format!("-I{}", include.display()), rocm);
    }
    let root = data.join("rocm").canonicalize().expect("run tools/install-rocm");
    let sysroot = format!("--sysroot={}", root.display());
    check_all(&root.join("usr/include"), &sysroot, &format!("{rocm} linux/kfd_ioctl.h"));
}

const TYPES: &str = "
    typedef int loose __attribute__((aligned(1)));
    typedef short strict __attribute__((aligned(8)));
    typedef float vector __attribute__((vector_size(16)));
    enum __attribute__((packed)) small { SMALL = -1 };
    enum large { LARGE = 1L << 40, THREE = 3 };
";

#[rustfmt::skip]
const INTEGERS: [(&str, u32); 10] = [
    ("_Bool", 1), ("char", 8), ("enum small", 8), ("unsigned short", 16), ("strict", 16),
    ("int", 32), ("loose", 32), ("long", 64), ("enum large", 64), ("__int128", 128),
];

/// Often nothing, or else attributes that change a layout.
fn attributes(random: &mut Rng) -> String {
    let aligned = format!("aligned({})", 1 << random.u8(..6));
    match random.u8(..12) {
        0 | 1 => " __attribute__((packed))".into(),
        2 => format!(" __attribute__(({aligned}))"),
        3 => format!(" __attribute__((__packed__, {aligned}))"),
        _ => String::new(),
    }
}

/// A struct or union with no tag. It may hold the `earlier` ones, and its names start with `prefix`.
fn record(random: &mut Rng, prefix: &str, earlier: usize) -> String {
    let mut members = String::new();
    for number in 0..random.u8(1..7) {
        let name = format!("{prefix}{number}");
        let (integer, bits) = random.choice(INTEGERS).unwrap();
        let other = ["char", "short", "void *", "long double", "float _Complex", "vector", "loose"];
        let other = random.choice(other).unwrap();
        let length = random.choice(["1", "THREE", "sizeof(long) - 3", "2][3"]).unwrap();
        let member = match random.u8(..12) {
            0..4 => format!("{integer} {name} : {}", random.u32(1..=bits)),
            4 => format!("{integer} {name} : {}", bits.min(8 << random.u8(..4))),
            5 => format!("{integer} : {}", random.u32(..=bits) * random.u32(..2)),
            6 => format!("{other} {name}[{length}]"),
            7 if earlier > 0 => format!("T{} {name}", random.usize(..earlier)),
            8 if prefix.len() < 3 => {
                members += &format!("{};", record(random, &name, earlier));
                continue;
            }
            9 => format!("{integer} {name}"),
            _ => format!("{other} {name}"),
        };
        members += &format!("{member}{}; ", attributes(random));
    }
    let keyword = if random.u8(..5) == 0 { "union" } else { "struct" };
    let (before, after) = if random.bool() {
        (attributes(random), String::new())
    } else {
        (String::new(), attributes(random))
    };
    format!("{keyword}{before} {{ {members}}}{after}")
}

#[test]
#[ignore = "needs GCC as cc, since Clang differs on some bit-fields with an alignment of their own"]
fn random_structs_are_laid_out_as_by_the_compiler() {
    let (random, mut header) = (&mut Rng::with_seed(0), TYPES.to_owned());
    for number in 0..1000 {
        let typedef = format!("typedef {} T{number};\n", record(random, "m", number.min(20)));
        header += &match (random.u8(..6), 1 << random.u8(..5)) {
            (0, limit) => format!("#pragma pack(push, {limit})\n{typedef}#pragma pack(pop)\n"),
            (1, limit) => format!("_Pragma(\"pack({limit})\") {typedef}#pragma pack()\n"),
            _ => typedef,
        };
    }
    assert!(check(&Sandbox::with(&[("random.h", &header)]), &["random.h"], &[]) > 1000);
}

/// Writes the example's bindings as the module `bound`, and gives what Python's `code` prints.
fn through_bindings(sandbox: &Sandbox, arguments: &[&str], code: &str) -> String {
    let script = project("examples/bindings.rhai");
    let run = sandbox.rhoc(&[&["run", script.to_str().unwrap()], arguments].concat());
    sandbox.write("bound.py", run.exits(0).stdout);
    sandbox
        .tool("python3", &["-c", &format!("from ctypes import *\nfrom bound import *\n{code}")])
        .stdout
}

#[test]
#[ignore = "needs python3, zlib1g-dev and libamdhip64-dev"]
fn the_example_s_bindings_call_zlib_and_hip() {
    let sandbox = Sandbox::new();
    // zlib refuses a stream whose size is not its own.
    let code = "import zlib
text, out, s = create_string_buffer(b'abc' * 99), create_string_buffer(99), z_stream()
assert deflateInit_(byref(s), Z_DEFAULT_COMPRESSION, zlibVersion(), sizeof(s)) == Z_OK
s.next_in, s.avail_in, s.next_out, s.avail_out = addressof(text), 297, addressof(out), 99
print(deflate(byref(s), Z_FINISH) == Z_STREAM_END, zlib.decompress(out[:s.total_out]) == text.value)";
    assert_eq!(
        through_bindings(&sandbox, &["/usr/include/zlib.h", "libz.so.1"], code),
        "True True\n"
    );

    let hip =
        ["/usr/include/hip/hip_runtime_api.h", "libamdhip64.so", "--part", "/usr/include/hip"];
    let code = "n = c_int()
print(hipRuntimeGetVersion(byref(n)) == hipSuccess, n.value // 10000000 == HIP_VERSION_MAJOR)";
    assert_eq!(through_bindings(&sandbox, &hip, code), "True True\n");
}

#[test]
#[ignore = "needs python3"]
fn the_example_s_bindings_keep_awkward_layouts() {
    let header = "#define from 0xFFFFFFFFFFFFFFFF
        enum { type, any, bytes, property, getattr }; void absent(void);
        struct first { int (*rows)[2]; struct last *one; }; struct last { struct first f; };
        struct pair { float a; double b; };
        struct odd { char a; long b; struct { int c : 5; unsigned d : 13; }; struct pair e[2]; struct odd *next; }
            __attribute__((packed));
        double sum(struct pair pair); void fill(struct odd *odd); int lambda(struct odd *odd);";
    let library = "#include \"lib.h\"
        double sum(struct pair pair) { return pair.a + pair.b; }
        void fill(struct odd *odd) { *odd = (struct odd){1, 2, {-3, 4}, {{}, {5, 6}}, odd}; }
        int lambda(struct odd *odd) { return odd->c * odd->d; }";
    let sandbox = Sandbox::with(&[("lib.h", header), ("lib.c", library)]);
    sandbox.tool("cc", &["-shared", "-fPIC", "-o", "lib.so", "lib.c"]);
    let code = "o = struct_odd(); fill(o); print(o.a, o.next[0].b, o.c, o.d, sum(o.e[1]), from_ == 2**64 - 1)
o.c = -7; print(lambda_(o), absent, sizeof(struct_last))";
    assert_eq!(
        through_bindings(&sandbox, &["lib.h", "./lib.so"], code),
        "b'\\x01' 2 -3 4 11.0 True\n-28 None 16\n"
    );
}
