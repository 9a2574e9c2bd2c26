#include "cli/analysis.h"

#include "binary/read_binaries.h"
#include "build/read_build.h"
#include "project/inventory.h"
#include "rules/rule.h"
#include "source/read_sources.h"

namespace culift {

Analysis analyze(const Request &request, const Files &files) {
  const Settings &settings = request.settings;
  const Inventory inventory = takeInventory(settings.root);
  const auto build = std::make_shared<const BuildFacts>(readBuild(settings, files, inventory));
  const SourceFacts sources = readSources(settings, files, inventory, *build, [](size_t, size_t) {});
  const BinaryFacts binaries = readBinaries(settings, files, inventory, *build);

  Analysis analysis{build};
  for (const Rule &rule : allRules())
    if ((request.select.empty() || llvm::is_contained(request.select, rule.info.name)) &&
        !llvm::is_contained(request.ignore, rule.info.name))
      llvm::append_range(analysis.findings, runRule(rule, {settings, files, *build, sources, binaries}));
  std::ranges::stable_sort(analysis.findings, {}, &Finding::span);
  return analysis;
}

} // namespace culift
