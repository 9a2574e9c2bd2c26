#include "binary/device_code.h"

#include "binary/cubin.h"
#include "binary/fatbin.h"
#include "binary/ptx.h"
#include "knowledge/binary_interface.h"
#include "model/error.h"

#include <algorithm>

namespace culift {
namespace {

/// The entry to unpack: machine code if there is any, since it names its release, and of that the oldest architecture,
/// since only code before sm_90 can wait for its children.
const FatbinEntry *sampleOf(const Fatbin &fatbin, bool relocatable) {
  const auto cost = [&](const FatbinEntry &entry) {
    return std::tuple(entry.image.kind, relocatable ? entry.image.architecture : 0, entry.unpackedSize);
  };
  const FatbinEntry *best = nullptr;
  for (const FatbinEntry &entry : fatbin)
    if (entry.image.kind != DeviceImage::Kind::Lto && entry.packing != FatbinEntry::Packing::Opaque &&
        (!best || cost(entry) < cost(*best)))
      best = &entry;
  return best;
}

llvm::Expected<DeviceCode> readImage(const FatbinEntry &entry) {
  llvm::Expected<Bytes> contents = unpack(entry);
  if (!contents)
    return contents.takeError();
  if (entry.image.kind == DeviceImage::Kind::Machine)
    return readCubin(*contents);
  llvm::Expected<std::string> text = contents->read();
  if (!text)
    return text.takeError();
  if (std::optional<DeviceCode> code = readPtx(*text))
    return std::move(*code);
  return failure("its PTX has no .version and .target");
}

llvm::Error addSymbols(const FatbinEntry &entry, DeviceCode &unit) {
  llvm::Expected<DeviceCode> code = readImage(entry);
  if (!code)
    return code.takeError();
  code->images = std::move(unit.images);
  code->relocatable |= unit.relocatable;
  if (!code->release)
    code->release = unit.release;
  unit = std::move(*code);
  sortSymbols(unit);
  return llvm::Error::success();
}

DeviceCode fromHeaders(const Fatbin &fatbin, bool relocatable) {
  DeviceCode unit{relocatable};
  for (const FatbinEntry &entry : fatbin) {
    unit.images.push_back(entry.image);
    if (!unit.release)
      unit.release = releaseThatWrites(entry.image);
  }
  return unit;
}

} // namespace

void sortSymbols(DeviceCode &code) {
  for (std::vector<std::string> *names : {&code.kernels, &code.defined, &code.undefined}) {
    std::ranges::sort(*names);
    names->erase(std::ranges::unique(*names).begin(), names->end());
  }
}

llvm::Error DeviceCodeReader::read(const Bytes &bytes, bool relocatable, std::vector<DeviceCode> &units) {
  std::vector<Fatbin> fatbins;
  llvm::Error problem = readFatbins(bytes, fatbins);

  struct Sample {
    const FatbinEntry *entry;
    size_t unit;
  };
  std::vector<Sample> samples;
  bool isDated = false;
  for (const Fatbin &fatbin : fatbins) {
    if (const FatbinEntry *entry = sampleOf(fatbin, relocatable))
      samples.push_back({entry, units.size()});
    if (!fatbin.empty())
      isDated |= units.emplace_back(fromHeaders(fatbin, relocatable)).release.has_value();
  }
  std::ranges::stable_sort(samples, {}, [](const Sample &sample) { return sample.entry->unpackedSize; });

  // Each image also counts for a fixed amount, so that the budget bounds the time as well as the bytes.
  constexpr uint64_t kCostOfAnImage = 16384;
  uint64_t &budget = relocatable ? relocatableBudget_ : wholeProgramBudget_;
  for (const Sample &sample : samples) {
    const uint64_t cost = std::min(sample.entry->unpackedSize, Bytes::kLargestRead) + kCostOfAnImage;
    if (cost > budget && (isDated || &sample != &samples.front()))
      break;
    budget -= std::min(cost, budget);
    llvm::Error error = addSymbols(*sample.entry, units[sample.unit]);
    if (problem)
      llvm::consumeError(std::move(error));
    else
      problem = std::move(error);
  }
  return problem;
}

} // namespace culift
