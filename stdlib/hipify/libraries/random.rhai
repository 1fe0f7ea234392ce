//! cuRAND. With the same seed, a kernel's generator gives the numbers that it gives in CUDA.
import "hipify/support" as support;
import "hipify/syntax" as syntax;

// One type in CUDA. hipRAND has two, which do not mix.
export const DEFAULT_STATES = "curandState curandState_t";
export const XORWOW_STATES = "curandStateXORWOW curandStateXORWOW_t";

// Each function that differs, with its name in `support/random.h`, and the states for which it does.
export const FUNCTIONS = #{
    curand_init: #{ name: "rand_init", states: DEFAULT_STATES + " " + XORWOW_STATES },
    curand: #{ name: "rand_bits", states: "curandStateSobol64 curandStateSobol64_t curandStateScrambledSobol64 curandStateScrambledSobol64_t" },
    curand_uniform_double: #{ name: "rand_uniform_double", states: "" },
    curand_uniform2_double: #{ name: "rand_uniform2_double", states: "" },
    curand_uniform4_double: #{ name: "rand_uniform4_double", states: "" },
};

// These give other numbers, of the same distribution.
export const OTHER_NUMBERS = `
    curandCreateGenerator curandCreateGeneratorHost curandMakeMTGP32KernelState curandStateMRG32k3a curandStateMRG32k3a_t
    curand_poisson curand_poisson4 curand_discrete curand_discrete4
`;

fn rules(set) {
    set.mark(global::OTHER_NUMBERS.words + if set.options.roc { ["curand_init"] } else { [] }, "other-numbers");
    set.finish("other-numbers", |source| source.marked("other-numbers")[0].note(
        "random-numbers", "with the same seed, this gives other numbers than in CUDA", "compare statistics, and not single values",
    ));
    if set.options.roc { return; }
    for function in global::FUNCTIONS.values() { set.watch(function.states.words); }
    set.survey(|project| mark_differing(project));
    set.rewrite(global::FUNCTIONS.keys(), |m| supply(m.span()));
    set.rewrite(global::XORWOW_STATES.words, |m| as_default_state(m.span()));
}

/// For each function, marks the files that are compiled together with one of its states.
private fn mark_differing(project) {
    for name in global::FUNCTIONS.keys() {
        let users = project.using(global::FUNCTIONS[name].states.words);
        for file in project.reached(project.reaching(users)) { file.mark("differs " + name); }
    }
}

private fn supply(name) {
    let function = global::FUNCTIONS[name.text];
    if !syntax::is_call(name) || function.states != "" && !name.source.has_mark("differs " + name.text) { return; }
    support::need(name, "random.h");
    "hip_support::" + function.name
}

private fn as_default_state(type) {
    if !type.source.file.project.using(global::DEFAULT_STATES.words).is_empty() { type.text.replaced("curandStateXORWOW", "hiprandState") }
}
