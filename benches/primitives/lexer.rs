use criterion::{Criterion, Throughput};
use rhoc::primitives::lexer::Lexer;

/// About 2 MB of CUDA with the usual mix of comments, directives, names and operators.
pub fn cuda_source() -> String {
    let unit = |n: usize| {
        format!(
            "// Scales the rows of tile {n}, one thread to a column.\n\
             #if TILE_{n} > 0\n\
             template <typename T> __global__ void scale_{n}(T *__restrict__ out, const T *in, int width) {{\n\
             \x20   const int column = blockIdx.x * blockDim.x + threadIdx.x; /* may pass the edge */\n\
             \x20   if (column < width) out[column] = in[column] * 0.5f + {n}'000;\n\
             }}\n\
             #endif\n\
             void run_{n}(float **buffer, size_t size) {{ check(cudaMalloc(buffer, size), \"tile {n}\"); }}\n"
        )
    };
    (0..5000).map(unit).collect()
}

pub fn bench(criterion: &mut Criterion) {
    let text = cuda_source();
    let mut group = criterion.benchmark_group("lexer");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("cuda", |b| b.iter(|| Lexer::new(text.as_bytes()).unwrap().count()));
}
