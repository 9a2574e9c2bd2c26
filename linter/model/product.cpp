#include "model/product.h"

namespace culift {

std::string_view productVersion() { return CULIFT_VERSION; }

} // namespace culift
