// The float32 matrix product that XLA's compiled programs call.
//
// XLA's own copies both operands before it multiplies, which costs a third of the time on matrices as
// small as a score network's. The plugin is loaded before the library, so this definition takes its place.
#include <dlfcn.h>
#include <immintrin.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace {

// A tile of the result stays in twelve registers, and a panel of the left operand in the first-level cache.
constexpr int64_t kRows = 16, kColumns = 6, kDepth = 256;

// Entry (i, j) is data[i * down + j * across].
struct Matrix {
  const float* data;
  int64_t down, across;
  Matrix From(int64_t i, int64_t j) const { return {data + i * down + j * across, down, across}; }
};

// Writes, or adds, panel × b to the first rows of some columns of out.
template <int columns>
[[gnu::target("avx2,fma")]] void Tile(const float* panel, Matrix b, int64_t depth, float* out, int64_t stride,
                                      int64_t rows, bool add) {
  __m256 sum[columns][2] = {};
#pragma GCC unroll 4
  for (int64_t p = 0; p < depth; p++) {
    const __m256 upper = _mm256_load_ps(panel + p * kRows), lower = _mm256_load_ps(panel + p * kRows + 8);
#pragma GCC unroll 6
    for (int j = 0; j < columns; j++) {
      const __m256 factor = _mm256_set1_ps(*b.From(p, j).data);
      sum[j][0] = _mm256_fmadd_ps(upper, factor, sum[j][0]);
      sum[j][1] = _mm256_fmadd_ps(lower, factor, sum[j][1]);
    }
  }
#pragma GCC unroll 6
  for (int j = 0; j < columns; j++, out += stride) {
    if (rows == kRows) {
      _mm256_storeu_ps(out, add ? _mm256_loadu_ps(out) + sum[j][0] : sum[j][0]);
      _mm256_storeu_ps(out + 8, add ? _mm256_loadu_ps(out + 8) + sum[j][1] : sum[j][1]);
      continue;
    }
    float column[kRows];
    _mm256_storeu_ps(column, sum[j][0]);
    _mm256_storeu_ps(column + 8, sum[j][1]);
    for (int64_t i = 0; i < rows; i++) out[i] = add ? out[i] + column[i] : column[i];
  }
}

// Copies some rows of a into a panel, column by column, and pads them with zeros.
[[gnu::target("avx2,fma")]] void Pack(float* panel, Matrix a, int64_t rows, int64_t depth) {
  for (int64_t p = 0; p < depth; p++, panel += kRows) {
    if (rows == kRows && a.down == 1) {
      std::memcpy(panel, a.From(0, p).data, kRows * sizeof(float));
      continue;
    }
    for (int64_t i = 0; i < kRows; i++) panel[i] = i < rows ? *a.From(i, p).data : 0;
  }
}

void Multiply(float* out, Matrix a, Matrix b, int64_t m, int64_t n, int64_t k) {
  alignas(32) float panel[kRows * kDepth];
  for (int64_t p = 0; p < k; p += kDepth) {
    for (int64_t i = 0; i < m; i += kRows) {
      const int64_t depth = std::min(kDepth, k - p), rows = std::min(kRows, m - i);
      Pack(panel, a.From(i, p), rows, depth);
      int64_t j = 0;
      for (; j + kColumns <= n; j += kColumns) Tile<kColumns>(panel, b.From(p, j), depth, out + i + j * m, m, rows, p > 0);
      for (; j + 2 <= n; j += 2) Tile<2>(panel, b.From(p, j), depth, out + i + j * m, m, rows, p > 0);
      if (j < n) Tile<1>(panel, b.From(p, j), depth, out + i + j * m, m, rows, p > 0);
    }
  }
}

}  // namespace

// Sets the m × n matrix out to lhs × rhs. All three lie column by column.
extern "C" void __xla_cpu_runtime_EigenSingleThreadedMatMulF32(const void* options, float* out, float* lhs, float* rhs,
                                                               int64_t m, int64_t n, int64_t k, int32_t transpose_lhs,
                                                               int32_t transpose_rhs) {
  if (k == 0 || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
    using Product = decltype(&__xla_cpu_runtime_EigenSingleThreadedMatMulF32);
    static const auto original = reinterpret_cast<Product>(dlsym(RTLD_NEXT, __func__));
    return original(options, out, lhs, rhs, m, n, k, transpose_lhs, transpose_rhs);
  }
  Multiply(out, transpose_lhs ? Matrix{lhs, k, 1} : Matrix{lhs, 1, m}, transpose_rhs ? Matrix{rhs, n, 1} : Matrix{rhs, 1, k}, m, n, k);
}
