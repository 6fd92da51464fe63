#!/usr/bin/env bash
# Builds XLA's CPU plugin in the cache directory, for Linux on x86-64. `varpath setup` runs this
# when no plugin loads. conda-forge's libtensorflow_cc contains XLA's compiler and CPU runtime,
# and ships the source of the thin PJRT wrapper around them, so only the wrapper is compiled.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=kernel-setup/common.sh
source "$here/common.sh"

plugin=$cache/xla/pjrt_c_api_cpu_plugin.so
prefix=$cache/xla/tensorflow
work=$cache/xla/build
xsmm=$work/libxsmm
xla=$prefix/include/tensorflow/third_party/xla
read -ra cxx <<<"${CXX:-c++}"

write_sources() {
  local header wrapper=$xla/xla/pjrt/c
  # The package lacks these headers. The wrapper needs only a few names from them.
  for header in farmhash.h mlir/IR/{BuiltinOps,MLIRContext,OwningOpRef}.h \
    stablehlo/dialect/Version.h xla/stream_executor/gpu/tma_metadata.h; do
    mkdir -p "$work/$(dirname "$header")"
    echo '#include "standins.h"' >"$work/$header"
  done
  # MLIRContext is not exported, so StableHLO is parsed by the library's one-call converter instead.
  # The text is copied because MLIR's lexer needs a terminating NUL, which the caller's buffer lacks.
  sed -e '/TF_ASSIGN_OR_RETURN(mlir::OwningOpRef<mlir::ModuleOp> module,/c\    xla::XlaComputation module;' \
    -e '/xla::ParseMlirModuleString(module_str, \*context));/c\    TF_RETURN_IF_ERROR(xla::ParseMlirModuleStringAndConvertToXlaComputation(std::string(module_str), module, false, false));' \
    "$wrapper/pjrt_c_api_wrapper_impl.cc" >"$work/wrapper.cc"
  sed 's/options.cpu_device_count = 4;/RunOnCallersThread(options);/' "$wrapper/pjrt_c_api_cpu_internal.cc" >"$work/client.cc"
  # Nearly all of the compiler's time goes on XLA's headers, so everything that needs them is one file.
  printf '#include "%s"\n' wrapper.cc client.h client.cc xla/pjrt/c/pjrt_c_api_{cpu,ffi_internal,helpers}.cc >"$work/entry.cc"
}

compile() {
  "${cxx[@]}" -std=c++17 -O1 -fPIC -DNDEBUG -w -I"$work" -I"$here/plugin" -I"$xla" -I"$xla/third_party/tsl" \
    -I"$prefix/include" -I"$prefix/include/tensorflow/third_party" -c "$work/$1.cc" -o "$work/$1.o"
}

build() {
  if [[ -e $plugin ]] && plugin_is_current; then
    # Another set-up finished it while this one waited for the lock.
    [[ -n $replace ]] || return 0
    # The libraries may be what is damaged, so they are installed again too.
    rm -f "$prefix/.ready" "$plugin"
  fi
  locked envs create_env "$prefix" 'libtensorflow_cc=2.19.1=cpu*'
  rm -rf "$work"
  # It is linked into the plugin. The build of version 2.0 needs a newer C library than Debian 12 has.
  locked envs create_env "$xsmm" --no-deps libxsmm=1.17
  say "Compiling the XLA plugin (about a minute)"
  write_sources
  compile entry
  "${cxx[@]}" -std=c++17 -O2 -fPIC -w -I"$xsmm/include" -c "$here/plugin/matmul.cc" -o "$work/matmul.o"
  # The run path is relative to the plugin, so no character of the cache's path can upset it.
  "${cxx[@]}" -shared "$work"/{entry,matmul}.o "$xsmm"/lib/libxsmm{,noblas}.a -o "$work/plugin.so" \
    -Wl,--exclude-libs,ALL -Wl,--as-needed -Wl,-rpath,\$ORIGIN/tensorflow/lib \
    -L"$prefix/lib" -ltensorflow_cc -ltensorflow_framework -lprotobuf -ldl "$prefix"/lib/libabsl_*.so
  mv "$work/plugin.so" "$plugin"
  plugin_sources >"$plugin.sources"
  rm -rf "$work"
}

need_compiler "${cxx[0]}"
replace=
if [[ -e $plugin ]] && plugin_is_current; then replace=1; fi
locked xla build
