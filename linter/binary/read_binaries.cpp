#include "binary/read_binaries.h"

namespace culift {

BinaryFacts readBinaries(const Settings &, const Files &, const Inventory &, const BuildFacts &) { return {}; }

} // namespace culift
