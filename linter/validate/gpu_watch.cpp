#include "validate/gpu_watch.h"

#include "knowledge/embedded.h"
#include "knowledge/table.h"
#include "model/files.h"
#include "text/shell_quoting.h"
#include "validate/workspace.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

namespace culift {
namespace {

/// Without its parameters, which a fix may change.
std::string kernelName(llvm::StringRef symbol) {
  llvm::ItaniumPartialDemangler demangler;
  const std::string mangled = symbol.str();
  if (demangler.partialDemangle(mangled.c_str()) || !demangler.isFunction())
    return symbol == "-" ? "" : mangled;
  const std::unique_ptr<char, decltype(&std::free)> name(demangler.getFunctionBaseName(nullptr, nullptr), std::free);
  return name ? name.get() : mangled;
}

void noteFailure(GpuTrace &trace, llvm::StringRef status, llvm::StringRef call, llvm::StringRef kernel) {
  static const std::vector<Row> statuses = readTable("runtime-statuses");
  const auto row = llvm::find_if(statuses, [&](const Row &each) { return status == llvm::StringRef(each["status"]); });
  // The runtime probes the driver with calls that may fail, and reports for itself what the program should know.
  constexpr int kFirstFault = 700;
  const bool isRuntime = call.starts_with("cuda");
  if (row != statuses.end() && (*row)["kind"] == "fault" && trace.fault.empty() &&
      (isRuntime || row->number("status") >= kFirstFault))
    trace.fault = fmt::format("{} returned {}{}", call.str(), (*row)["name"],
                              kernel == "-" ? "" : fmt::format(" after the kernel '{}'", kernelName(kernel)));
  else if (row == statuses.end() && isRuntime && !call.contains("LastError") && !call.contains("ObjectResourceDesc"))
    trace.failedCalls.insert(fmt::format("{} returned status {}", call.split('_').first.str(), status.str()));
}

} // namespace

ValidationStep GpuWatch::build(Runner &runner, const Toolkit &toolkit, Path folder, const Environment &environment) {
  const Files files;
  for (const Path top : {toolkit.root / "extras/CUPTI", toolkit.root, toolkit.root / "targets/x86_64-linux",
                         toolkit.root / "targets/sbsa-linux"})
    for (const char *libraries : {"lib64", "lib", "lib/x86_64-linux-gnu"}) {
      if (!files.isFile(top / "include/cupti.h") || !files.isFile(top / libraries / "libcupti.so"))
        continue;
      if (llvm::Error error = writeScratchFile(folder / "watch.cpp", embeddedFile("linter/validate/assets/watch.cpp")))
        return runner.abandon(std::move(error));
      const std::string command =
          fmt::format("nvcc -O1 -w -shared -Xcompiler -fPIC -cudart none watch.cpp -I{0} -L{1} -Xlinker -rpath={1} "
                      "-lcupti -ldl -o libwatch.so",
                      shellQuoted((top / "include").str()), shellQuoted((top / libraries).str()));
      if (!runner.run("building the watch", command, folder, environment).succeeded())
        break;
      library_ = folder / "libwatch.so";
      return ValidationStep::passed("copies to the host, failed CUDA calls and the time of kernels are recorded");
    }
  return ValidationStep::skipped(
      "this toolkit has no CUPTI that works, so copies, failed calls and kernels are not watched");
}

Environment GpuWatch::begin(Environment environment) {
  if (!isReady())
    return environment;
  records_ = library_.parent() / fmt::format("run-{}", ++runs_);
  std::ignore = llvm::sys::fs::create_directories(records_.str());
  environment["CUDA_INJECTION64_PATH"] = library_.str();
  environment["CULIFT_WATCH"] = records_.str();
  return environment;
}

GpuTrace GpuWatch::end() const {
  GpuTrace trace;
  for (const Path file : isReady() ? Files().list(records_) : std::vector<Path>()) {
    const auto log = llvm::MemoryBuffer::getFile(file.str());
    const auto data = llvm::MemoryBuffer::getFile((records_ / file.stem()).str() + ".data");
    if (file.extension() != ".log" || !log || !data)
      continue;
    trace.isWatched = true;
    llvm::StringMap<double> seconds;
    for (const llvm::StringRef line : llvm::split((*log)->getBuffer(), '\n')) {
      llvm::SmallVector<llvm::StringRef, 5> words;
      line.split(words, ' ');
      const auto number = [&](size_t at) {
        size_t value = 0;
        llvm::to_integer(words[at], value);
        return value;
      };
      trace.launches += words[0] == "launch";
      if (words[0] == "copy" && words.size() == 5)
        trace.copies.push_back(
            {number(1), (*data)->getBuffer().substr(number(2), number(3)).str(), kernelName(words[4])});
      else if (words[0] == "failed" && words.size() == 4)
        noteFailure(trace, words[1], words[2], words[3]);
      else if (words[0] == "kernel" && words.size() == 3)
        seconds[words[2]] += static_cast<double>(number(1)) * 1e-9;
    }
    for (const auto &[symbol, spent] : seconds)
      trace.kernelSeconds[kernelName(symbol)] += spent;
  }
  return trace;
}

} // namespace culift
