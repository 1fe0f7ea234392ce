//! The bundled conversion, and a team's rules on top of it.
import "test/assert" as assert;

fn rules(set) {
    set.rewrite("acme_alloc($ptr, $size)", "acme_alloc($ptr, $size, ACME_HIP)");
    set.rename("cudaFree", "acme_free");
    set.keep("cudaStream_t");
}

fn test_names_change_in_code_only() {
    assert::converts([], "cudaFree(p); // cudaFree", "hipFree(p); // cudaFree");
}

fn test_team_rules_come_first() {
    assert::converts(rules, "cudaFree(p); cudaStream_t s; cudaEvent_t e;", "acme_free(p); cudaStream_t s; hipEvent_t e;");
}

fn test_names_inside_a_captured_argument_are_converted() {
    assert::converts(rules, "acme_alloc(&p, sizeof(cudaEvent_t))", "acme_alloc(&p, sizeof(hipEvent_t), ACME_HIP)");
}

fn test_rewrite_knows_no_cuda() {
    assert::rewrites(library::beside("cases/team.tsv"), "ACME_CUDA(cudaFree(p))", "ACME_HIP(cudaFree(p))");
}

fn test_a_rule_can_add_a_finding() {
    let flag = |set| set.rewrite("acme_sync()", |m| m.span().warn("acme", "this waits", "use an event"));
    assert::equal(assert::converts(flag, "acme_sync();", "acme_sync();").map(|finding| finding.code), ["acme"]);
}
