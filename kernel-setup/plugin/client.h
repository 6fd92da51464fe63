// The settings of the plugin's CPU client.
#pragma once

#include <malloc.h>

#include "xla/pjrt/plugin/xla_cpu/cpu_client_options.h"
#include "xla/xla.pb.h"

// As shipped, XLA hands every call, and every operation in it, to a pool of threads. The library gives
// each core a call of its own, so a call is best compiled as one function and run on the caller's thread.
inline void RunOnCallersThread(xla::CpuClientOptions& options) {
  // Each call allocates and frees megabytes. Left to itself, the C library hands them back to the system, and faults them in again.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  options.cpu_device_count = 1;
  options.asynchronous = false;
  options.customize_hlo_module_config = [](xla::HloModuleConfig& config) {
    xla::DebugOptions compiler = config.debug_options();
    compiler.set_xla_cpu_use_thunk_runtime(false);
    compiler.set_xla_cpu_multi_thread_eigen(false);
    compiler.add_xla_disable_hlo_passes("cpu-parallel-task-assigner");
    // This pass would send large products to oneDNN's threads, past matmul.cc.
    compiler.add_xla_disable_hlo_passes("onednn-contraction-rewriter");
    // This one cuts a sum over a layer's units into short sums, which are then neither merged with their terms nor vectorized.
    compiler.add_xla_disable_hlo_passes("tree_reduction_rewriter");
    config.set_debug_options(compiler);
  };
}
