#include "source/plan/slice.h"

#include "model/file_kinds.h"
#include "source/plan/device_outline.h"
#include "text/file_index.h"

#include <llvm/Support/Path.h>

#include <cstring>

namespace culift {
namespace {

/// Far quicker than indexing the file, which only follows a hit.
bool holds(std::string_view text, std::string_view part) {
  return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

bool mayDeclareDeviceCode(Path file, std::string_view text) {
  return sourceKindOf(file) == SourceKind::CudaSource || sourceKindOf(file) == SourceKind::CudaHeader ||
         holds(text, "__global__") || holds(text, "__device__");
}

} // namespace

std::vector<Path> sourcesAround(const Files &files, const Inventory &inventory, const std::vector<Path> &given) {
  const DeviceWords words;
  std::set<llvm::StringRef> exports;
  for (const Path file : given)
    for (const DeviceOutline::Entity &definition : outlineDeviceCode(files, file, words).definitions)

      if (definition.isExported && !definition.name.empty())
        exports.insert(definition.name);

  std::set<Path> around(given.begin(), given.end());
  for (std::vector<Path> latest = given; !latest.empty(); exports.clear()) {
    std::set<std::string_view> names;
    for (const Path file : std::exchange(latest, {}))
      names.insert(file.name());
    for (const Path file : llvm::make_filter_range(inventory.files, isSourceFile)) {
      const std::string_view text = files.text(file);
      const auto spells = [&](llvm::StringRef name) {
        return holds(text, name) && indexOf(files, file).mentions(name);
      };
      const auto includes = [&](std::string_view name) {
        return holds(text, name) && llvm::any_of(indexOf(files, file).includes, [&](const auto &each) {
                 return llvm::sys::path::filename(each.name) == llvm::StringRef(name);
               });
      };
      if ((llvm::any_of(names, includes) || (mayDeclareDeviceCode(file, text) && llvm::any_of(exports, spells))) &&
          around.insert(file).second)
        latest.push_back(file);
    }
  }
  return {around.begin(), around.end()};
}

} // namespace culift
