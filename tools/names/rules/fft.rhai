//! cuFFT.

export const LIBRARY = #{
    headers: ["(cufft|cufftXt|cudalibxt).h"],
    names: ["cufft[A-Z].*", "(CU|NV)FFT_.*", "cuda(Lib)?Xt.*"],
    hip: #{
        headers: ["hipfft/.*", "cyhipfft.pxd"],
        rules: [
            ["cu(?:da)?(.*)", "hip$1"],
            ["CUFFT(.*)", "HIPFFT$1"],
        ],
        exceptions: #{ CUFFT_INVERSE: "HIPFFT_BACKWARD" },
    },
};
