#include "source/read_sources.h"

namespace culift {

SourceFacts readSources(const Settings &, const Files &, const Inventory &, const BuildFacts &, const Progress &) {
  return {};
}

} // namespace culift
