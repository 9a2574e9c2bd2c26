#pragma once

#include "cli/subcommand.h"

#include <llvm/Support/raw_ostream.h>

namespace culift {

void writeBashCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands);
void writeZshCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands);
void writeFishCompletions(llvm::raw_ostream &out, const std::vector<Subcommand> &commands);

} // namespace culift
