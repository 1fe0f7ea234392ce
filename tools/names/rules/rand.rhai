//! cuRAND, on the host and in kernels.

export const LIBRARY = #{
    headers: ["curand(|_kernel|_uniform|_(log)?normal|_poisson|_discrete2?|_mtgp32.*|_philox4x32_x).h"],
    names: ["curand.*", "CURAND_.*"],
    internal: [".*_H_*", "CURAND_(STD|DETAIL_.*)", "curand_(_|detail|MRG|box_muller).*", ".*Impl"],
    hip: #{
        headers: ["hiprand/hiprand(|_rocm|_kernel|_kernel_rocm|_mtgp32_host).h", "cyhiprand.pxd"],
        rules: [
            ["curand(.*)", "hiprand$1"],
            ["CURAND(.*)", "HIPRAND$1"],
        ],
        // The two libraries number their releases differently.
        lacks: ["CURAND_VERSION"],
    },
    roc: #{
        headers: [
            "rocrand/rocrand(|_discrete.*|_(log_)?normal|_poisson|_uniform).h",
            "rocrand/rocrand_(mrg32k3a|mtgp32|philox.*|(scrambled_)?sobol..|xorwow).h",
        ],
        any_arguments: true,
        rules: [
            ["curand(.*?)(?:_t)?", "rocrand$1"],
            ["curand_(.*)([24])_double", "rocrand_${1}_double$2"],
            ["curandSet(?:PseudoRandom)?Generator(.*)", "rocrand_set_$1"],
            ["curandState(_t)?", "rocrand_state_xorwow"],
            ["curandStatePhilox4_32_10(_t)?", "rocrand_state_philox4x32_10"],
            ["CURAND(.*)", "ROCRAND$1"],
        ],
        exceptions: #{
            CURAND_STATUS_NOT_INITIALIZED: "ROCRAND_STATUS_NOT_CREATED",
            // cuRAND's host generators finish before they return.
            curandCreateGeneratorHost: "rocrand_create_generator_host_blocking",
            curandDestroyDistribution: "rocrand_destroy_discrete_distribution",
            curandGenerateSeeds: "rocrand_initialize_generator",
            curandGenerator_st: "rocrand_generator_base_type",
            curandMakeMTGP32Constants: "rocrand_make_constant",
            curandMakeMTGP32KernelState: "rocrand_make_state_mtgp32",
        },
        lacks: ["CURAND_VERSION"],
    },
};
