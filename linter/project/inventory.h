#pragma once

#include "model/settings.h"

namespace culift {

Inventory takeInventory(Path root);

} // namespace culift
