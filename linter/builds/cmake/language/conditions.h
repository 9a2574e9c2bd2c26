#pragma once

#include "builds/cmake/language/values.h"

namespace culift::cmake {

class Interpreter;

/// An expanded argument of if() or while().
struct Operand {
  TracedText text;
  bool isQuoted = false;
  std::string variable; ///< NAME, if it was written as ${NAME}.
};

/// Also offers, as switches, the values that settable variables are compared with.
Truth evaluateCondition(Interpreter &cmake, std::vector<Operand> operands);

} // namespace culift::cmake
