#include "source/recover/host_uses.h"

#include "text/file_index.h"

namespace culift {

void noteHostUses(std::span<ArchitectureChoice> choices, const TokenStream &tokens, const Outline &outline,
                  const Files &files) {
  if (choices.empty())
    return;
  std::vector<bool> isInFunction(tokens.size()), isOnDevice(tokens.size());
  for (const OutlineEntry &entry : outline)
    for (int at = entry.tokens.first; at <= entry.tokens.last && (entry.body || (entry.isDevice && entry.isExternal));
         ++at) {
      isInFunction[at] = true;
      isOnDevice[at] = entry.isDevice;
    }

  std::map<Path, std::map<Span, ArchitectureChoice *>> bodies;
  for (ArchitectureChoice &choice : choices)
    if (choice.branch) {
      const FileIndex &index = indexOf(files, choice.branch.file);
      if (const int branch = index.branchAt(choice.branch.end()); branch >= 0)
        bodies[choice.branch.file][index.branches[branch].body] = &choice;
    }

  llvm::DenseMap<llvm::StringRef, ArchitectureChoice *> constants;
  for (int at = 0; at < tokens.size(); ++at) {
    if (isOnDevice[at] || !tokens[at].isOneOf(clang::tok::identifier, clang::tok::numeric_constant))
      continue;
    const Span spelled = tokens.spelled(at), site = tokens.site({at, at});
    if (ArchitectureChoice *choice = constants.lookup(tokens.word(at)))
      choice->isSeenByHost = true;
    for (const auto &[body, choice] : bodies[spelled.file]) {
      if (!body.contains(spelled))
        continue;
      if (!body.contains(site))
        choice->isSeenByHost = true;
      else if (!isInFunction[at] && tokens[at].is(clang::tok::identifier) && tokens[at + 1].is(clang::tok::equal))
        constants[tokens.word(at)] = choice;
    }
  }
}

} // namespace culift
