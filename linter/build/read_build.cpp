#include "build/read_build.h"

namespace culift {

BuildFacts readBuild(const Settings &, const Files &, const Inventory &) { return {}; }

} // namespace culift
