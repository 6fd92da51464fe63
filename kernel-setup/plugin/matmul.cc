// The float32 matrix product that XLA's compiled programs call.
//
// XLA's own copies both operands before it multiplies, which costs a third of the time on matrices as small as
// a score network's. LIBXSMM writes a kernel for each shape, in the instructions that it finds at run time.
// The plugin is loaded before XLA's library, so this definition takes the place of XLA's.
#include <dlfcn.h>
#include <libxsmm.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace {

// The kernels read the left operand many times, and are quick only while it fits a core's cache.
constexpr int64_t kMaxLeft = 1 << 18, kMaxColumns = 1 << 16;
// A block of the left operand this size stays in the first cache. Copying it there pays from this many columns on.
constexpr int64_t kBlockRows = 32, kBlockDepth = 64, kMinColumns = 64;

// Returns the kernel for out = lhs × rhs, or for out += lhs × rhs. The strides are those between the columns as they lie.
libxsmm_smmfunction Kernel(libxsmm_blasint m, libxsmm_blasint n, libxsmm_blasint k, libxsmm_blasint rhs_stride,
                           libxsmm_blasint out_stride, bool transpose_rhs, bool add) {
  const float alpha = 1, beta = add;
  const int flags = transpose_rhs ? LIBXSMM_GEMM_FLAG_TRANS_B : 0, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  return libxsmm_smmdispatch(m, n, k, &m, &rhs_stride, &out_stride, &alpha, &beta, &flags, &prefetch);
}

float* Room(std::vector<float>& buffer, int64_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

// A weight's gradient sums over all the rows of a batch, and so reads both operands with a long stride. Blocks in depth
// keep them in the cache, and add in the same order as one kernel would.
void MultiplyInBlocks(float* out, const float* lhs, const float* rhs, int64_t m, int64_t n, int64_t k, bool transpose_rhs) {
  const int64_t most = transpose_rhs ? kBlockDepth : k;
  thread_local std::vector<float> buffer;
  float* block = Room(buffer, kBlockRows * most);
  for (int64_t first = 0; first < k; first += most) {
    const int64_t depth = std::min(most, k - first);
    const libxsmm_smmfunction kernel = Kernel(kBlockRows, n, depth, transpose_rhs ? n : k, m, transpose_rhs, first > 0);
    for (int64_t row = 0; row < m; row += kBlockRows) {
      for (int64_t p = 0; p < depth; p++) {
        std::memcpy(block + p * kBlockRows, lhs + (first + p) * m + row, kBlockRows * sizeof(float));
      }
      kernel(block, rhs + first * n, out + row);
    }
  }
}

}  // namespace

// Sets the m × n matrix out to lhs × rhs. All three lie column by column.
extern "C" void __xla_cpu_runtime_EigenSingleThreadedMatMulF32(const void* options, float* out, float* lhs, float* rhs,
                                                               int64_t m, int64_t n, int64_t k, int32_t transpose_lhs,
                                                               int32_t transpose_rhs) {
  const bool small = m > 0 && n > 0 && k > 0 && m * k <= kMaxLeft && n <= kMaxColumns;
  const libxsmm_smmfunction kernel = small ? Kernel(m, n, k, transpose_rhs ? n : k, m, transpose_rhs, false) : nullptr;
  if (kernel == nullptr) {
    using Product = decltype(&__xla_cpu_runtime_EigenSingleThreadedMatMulF32);
    static const auto original = reinterpret_cast<Product>(dlsym(RTLD_NEXT, __func__));
    return original(options, out, lhs, rhs, m, n, k, transpose_lhs, transpose_rhs);
  }
  if (transpose_lhs) {
    thread_local std::vector<float> buffer;
    float* transposed = Room(buffer, m * k);
    libxsmm_otrans(transposed, lhs, sizeof(float), k, m, k, m);
    lhs = transposed;
  }
  if (m % kBlockRows == 0 && n >= kMinColumns && m * k > 128 * 128) {
    return MultiplyInBlocks(out, lhs, rhs, m, n, k, transpose_rhs);
  }
  kernel(lhs, rhs, out);
}

// Names the product, for "varpath doctor".
extern "C" const char* varpath_product() {
  static const std::string name = Kernel(8, 8, 8, 8, 8, false, false) == nullptr
      ? "XLA's own, because LIBXSMM cannot write kernels here"
      : std::string("LIBXSMM " LIBXSMM_CONFIG_VERSION ", with ") +
            (libxsmm_get_target_archid() >= LIBXSMM_X86_AVX512 ? "AVX-512" : "AVX2") + " kernels";
  return name.c_str();
}
