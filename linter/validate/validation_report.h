#pragma once

#include "validate/validation.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

namespace culift {

/// A line for each step, then the verdict. `files` holds the fixed text, which the steps' findings refer to.
void writeValidation(llvm::raw_ostream &out, const Validation &validation, const Files &files);

/// The keys that validation adds to the JSON report.
llvm::json::Object validationAsJson(const Validation &validation, const Files &files);

} // namespace culift
