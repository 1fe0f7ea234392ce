//! libcu++, where the standard library or a support header serves. `headers.tsv` converts its includes.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// What each support header has in the namespace `cuda`.
export const SUPPLIED = #{
    "async_copy.h": "barrier memcpy_async aligned_size_t pipeline make_pipeline pipeline_consumer_wait_prior",
    "atomic_objects.h": `atomic atomic_ref atomic_thread_fence memory_order memory_order_relaxed memory_order_consume
        memory_order_acquire memory_order_release memory_order_acq_rel memory_order_seq_cst`,
    "thread_scope.h": "thread_scope thread_scope_system thread_scope_device thread_scope_block thread_scope_thread",
};

// In `cuda::std`, these are the same as in `cuda`, for the whole system.
export const SYSTEM_WIDE = "atomic atomic_ref atomic_thread_fence";

// What the standard library has only for the host, or only after C++17.
export const NOT_STANDARD = "barrier latch binary_semaphore counting_semaphore chrono span mdspan identity bit_cast execution ranges";

const OWN_FLOATS = text::regex(`^_*(half$|nv_(half|bfloat|fp))`);

fn rules(set) {
    set.rewrite("cuda ::", |m| convert(m.span().first));
}

private fn convert(scope) {
    if syntax::is_qualified(scope) || !syntax::once(scope, "sees libcu++", || is_included(scope.source.file)) { return; }
    let name = scope.next.next;
    if name == "std" { return convert_standard(scope, name.next.next); }
    let header = global::SUPPLIED.keys().find(|header| name.text in global::SUPPLIED[header].words);
    if header == () || name == "make_pipeline" && !name.next.inside.is_empty { return flag(scope, name); }
    support::need(name, header);
    if name == "barrier" { check_barrier(name); }
}

private fn convert_standard(scope, member) {
    if member.text in global::SYSTEM_WIDE.words {
        support::need(member, "atomic_objects.h");
        scope.next.next.to(member.previous).replace("");
    } else if member.text in global::NOT_STANDARD.words || member.text.starts_with("atomic_") || is_about_half(member) {
        flag(scope, member);
    } else {
        scope.to(scope.next).replace("");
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
