#include "machine/gpus.h"

#include "machine/process.h"
#include "model/version.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

llvm::Expected<ProcessResult> askDriver(std::string_view fields) {
  return runProcess({{"nvidia-smi", fmt::format("--query-gpu={}", fields), "--format=csv,noheader"}});
}

void readRows(llvm::StringRef rows, bool hasCapability, GpuDriver &driver) {
  for (const llvm::StringRef row : llvm::split(rows, '\n')) {
    auto [version, name] = row.trim().split(", ");
    if (name.empty() || !llvm::isDigit(version.front()))
      continue;
    llvm::StringRef capability;
    if (hasCapability)
      std::tie(capability, name) = name.split(", ");
    const Version number = Version::parse(capability).value_or(Version{});
    driver.version = version;
    driver.gpus.push_back({name.str(), number.major * 10 + number.minor});
  }
}

} // namespace

GpuDriver queryGpus() {
  GpuDriver driver{.isInstalled = !findProgram("nvidia-smi").empty()};
  if (!driver.isInstalled) {
    driver.problem = "nvidia-smi is not on PATH";
    return driver;
  }
  // Drivers before 510 do not know the field compute_cap.
  for (const bool withCapability : {true, false}) {
    llvm::Expected<ProcessResult> answer =
        askDriver(withCapability ? "driver_version,compute_cap,name" : "driver_version,name");
    if (!answer || answer->timedOut) {
      driver.problem = answer ? "nvidia-smi does not answer" : llvm::toString(answer.takeError());
      break;
    }
    readRows(answer->standardOutput, withCapability, driver);
    if (!driver.gpus.empty()) {
      driver.problem.clear();
      break;
    }
    const llvm::StringRef firstLine = llvm::StringRef(answer->output).trim().split('\n').first;
    driver.problem =
        firstLine.empty() ? "nvidia-smi lists no GPU" : fmt::format("nvidia-smi says: {}", firstLine.str());
  }
  return driver;
}

int compareDotted(std::string_view version, std::string_view limit) {
  const auto takeNumber = [](llvm::StringRef &text) {
    unsigned number = 0;
    text.consumeInteger(10, number);
    text = text.split('.').second;
    return number;
  };
  llvm::StringRef left = version;
  for (llvm::StringRef right = limit; !right.empty();)
    if (const unsigned have = takeNumber(left), want = takeNumber(right); have != want)
      return have < want ? -1 : 1;
  return 0;
}

} // namespace culift
