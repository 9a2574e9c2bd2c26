#pragma once

#include "cli/subcommand.h"

#include <llvm/Support/raw_ostream.h>

namespace culift {

/// As opposed to the positional arguments.
inline bool isOption(const Flag &flag) { return flag.names.starts_with('-'); }
std::vector<std::string_view> namesOf(const Flag &flag);
std::vector<std::string_view> namesOf(const std::vector<Subcommand> &commands);

void writeHelp(llvm::raw_ostream &out, const std::vector<Subcommand> &commands);
void writeHelp(llvm::raw_ostream &out, const Subcommand &command);
void writeManPage(llvm::raw_ostream &out, const std::vector<Subcommand> &commands);

} // namespace culift
