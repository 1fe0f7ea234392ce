//! libcu++, where the standard library or `support/async_copy.h` serves. `headers.tsv` converts its includes.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// What the support header has in the namespace `cuda`.
export const SUPPLIED = `
    barrier memcpy_async aligned_size_t pipeline make_pipeline pipeline_consumer_wait_prior
    thread_scope thread_scope_system thread_scope_device thread_scope_block thread_scope_thread
`;

// What the standard library has only for the host, or only after C++17.
export const NOT_STANDARD = "atomic atomic_ref atomic_flag atomic_thread_fence barrier latch binary_semaphore counting_semaphore chrono span mdspan identity bit_cast execution ranges";

const OWN_FLOATS = text::regex(`^_*(half$|nv_(half|bfloat|fp))`);

fn rules(set) {
    set.rewrite("cuda ::", |m| convert(m.span().first));
}

private fn convert(scope) {
    if syntax::is_qualified(scope) || !syntax::once(scope, "sees libcu++", || is_included(scope.source.file)) { return; }
    let name = scope.next.next;
    if name == "std" {
        let member = name.next.next;
        if member.text in global::NOT_STANDARD.words || is_about_half(member) { flag(scope, member); } else { scope.to(scope.next).replace(""); }
    } else if name.text !in global::SUPPLIED.words || name == "make_pipeline" && !name.next.inside.is_empty {
        flag(scope, name);
    } else {
        support::need(name, "async_copy.h");
        if name == "barrier" { check_barrier(name); }
    }
}

/// libcu++ knows the limits of CUDA's own floating-point types. The standard library would give 0 for each.
private fn is_about_half(member) {
    member == "numeric_limits" && member.next == "<" && global::OWN_FLOATS.matches(member.next.next.aliased)
}

/// Other code has a namespace `cuda` too.
private fn is_included(file) {
    file.project.reached([file]).some(|reached| reached.includes.some(|path| path.name.starts_with("cuda/") && "." !in path.name))
}

private fn flag(scope, name) {
    name.warn("unsupported-name", "`" + scope.to(name).text + "` of libcu++ is not converted", "libhipcxx has much of libcu++; otherwise use HIP's intrinsics");
}

private fn check_barrier(name) {
    let source = name.source;
    if name.next == "<" && name.next.next.to(name.statement.last).text.split(">")[0].contains(",") || syntax::once(name, "drops", || "arrive_and_drop" in source.span) {
        name.warn("unsupported-name", "this barrier has a completion function or loses threads, which is not converted", "use `__syncthreads()`");
    } else if syntax::once(name, "arrives", || "arrive" in source.span) {
        name.caution("spin-wait", "threads of one wavefront hang if they wait at this barrier for each other in different branches", "give each role whole wavefronts");
    }
}
