#include "build/cmake/language/switches.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

namespace culift::cmake {

bool namesOtherVendor(std::string_view name) {
  static const llvm::StringSet<> platforms = {"hip",  "hipcc",     "hipblas", "rocm", "rocblas",     "amd",  "amdgpu",
                                              "sycl", "intelsycl", "dpcpp",   "musa", "musatoolkit", "metal"};
  const std::string lower = llvm::StringRef(name).lower();
  return llvm::any_of(llvm::split(lower, '_'), [](llvm::StringRef part) { return platforms.contains(part); });
}

bool isPlatformVariable(std::string_view name) {
  static const llvm::StringSet<> platforms = {
      "WIN32", "WIN64", "WINDOWS", "WINCE",  "WINRT", "APPLE", "MACOS",      "MACOSX", "OSX",     "DARWIN",  "IOS",
      "XCODE", "MINGW", "MSYS",    "CYGWIN", "BSD",   "AIX",   "EMSCRIPTEN", "WASI",   "ANDROID", "QNX",     "QNXNTO",
      "UNIX",  "LINUX", "BORLAND", "WATCOM", "HAIKU", "ARM",   "AARCH64",    "ARM64",  "CLANG",   "GHSMULTI"};
  if (name == "CMAKE_BUILD_TYPE" || name.starts_with("CMAKE_DISABLE_FIND_PACKAGE_"))
    return false;
  return platforms.contains(name) || name.starts_with("CMAKE_") || name.starts_with("MSVC") ||
         name.starts_with("WINDOWS_") || name.starts_with("ARG") || name.starts_with('_') || name.ends_with("_FOUND") ||
         name.starts_with("CUDA_VERSION") || name.starts_with("CUDAToolkit_") ||
         (name.starts_with("CUDA_") && name.ends_with("_LIBRARY"));
}

bool mentionsGpu(std::string_view text) {
  return llvm::any_of(
      std::initializer_list<llvm::StringRef>{"cuda", "gpu", "nvcc", "arch", "sm_", "compute_", "gencode"},
      [&](llvm::StringRef word) { return llvm::StringRef(text).contains_insensitive(word); });
}

} // namespace culift::cmake
