// The float32 matrix product that XLA's compiled programs call.
//
// XLA's own copies both operands before it multiplies, which costs a third of the time on matrices as small as
// a score network's. LIBXSMM writes a kernel for each shape, in the instructions that it finds at run time.
// The plugin is loaded before XLA's library, so this definition takes the place of XLA's.
#include <dlfcn.h>
#include <libxsmm.h>

#include <cstdint>
#include <string>
#include <vector>

namespace {

// The kernels read the left operand many times, and are quick only while it fits a core's cache.
constexpr int64_t kMaxLeft = 1 << 18, kMaxColumns = 1 << 16;

libxsmm_smmfunction Kernel(libxsmm_blasint m, libxsmm_blasint n, libxsmm_blasint k, bool transpose_rhs) {
  const libxsmm_blasint rhs_stride = transpose_rhs ? n : k;
  const float alpha = 1, beta = 0;
  const int flags = transpose_rhs ? LIBXSMM_GEMM_FLAG_TRANS_B : 0, prefetch = LIBXSMM_GEMM_PREFETCH_NONE;
  return libxsmm_smmdispatch(m, n, k, &m, &rhs_stride, &m, &alpha, &beta, &flags, &prefetch);
}

}  // namespace

// Sets the m × n matrix out to lhs × rhs. All three lie column by column.
extern "C" void __xla_cpu_runtime_EigenSingleThreadedMatMulF32(const void* options, float* out, float* lhs, float* rhs,
                                                               int64_t m, int64_t n, int64_t k, int32_t transpose_lhs,
                                                               int32_t transpose_rhs) {
  const bool small = m > 0 && n > 0 && k > 0 && m * k <= kMaxLeft && n <= kMaxColumns;
  const libxsmm_smmfunction kernel = small ? Kernel(m, n, k, transpose_rhs) : nullptr;
  if (kernel == nullptr) {
    using Product = decltype(&__xla_cpu_runtime_EigenSingleThreadedMatMulF32);
    static const auto original = reinterpret_cast<Product>(dlsym(RTLD_NEXT, __func__));
    return original(options, out, lhs, rhs, m, n, k, transpose_lhs, transpose_rhs);
  }
  if (transpose_lhs) {
    thread_local std::vector<float> transposed;
    if (transposed.size() < m * k) transposed.resize(m * k);
    libxsmm_otrans(transposed.data(), lhs, sizeof(float), k, m, k, m);
    lhs = transposed.data();
  }
  kernel(lhs, rhs, out);
}

// Names the product, for "varpath doctor".
extern "C" const char* varpath_product() {
  static const std::string name = Kernel(8, 8, 8, false) == nullptr
      ? "XLA's own, because LIBXSMM cannot write kernels here"
      : std::string("LIBXSMM " LIBXSMM_CONFIG_VERSION ", with ") +
            (libxsmm_get_target_archid() >= LIBXSMM_X86_AVX512 ? "AVX-512" : "AVX2") + " kernels";
  return name.c_str();
}
