#pragma once

#include "model/finding.h"

#include <vector>

namespace culift {

struct BinaryFacts {
  std::vector<Gap> gaps;
};

} // namespace culift
