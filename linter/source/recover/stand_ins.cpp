#include "source/recover/stand_ins.h"

#include "knowledge/table.h"
#include "knowledge/watched_names.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace culift {
namespace {

struct StandIn {
  llvm::StringRef name, word, language, declaration;
  std::vector<size_t> needs;
  llvm::SmallVector<llvm::StringRef> words;

  bool appliesTo(Language unit) const {
    return language.empty() || (language == "c"     ? unit == Language::C
                                : language == "c++" ? unit != Language::C
                                                    : unit == Language::Cuda);
  }
};

std::vector<StandIn> readStandIns() {
  std::vector<StandIn> all;
  llvm::StringMap<std::vector<size_t>> byWord;
  for (const Row &row : readTable("stand-ins")) {
    const llvm::StringRef name = row["name"];
    StandIn &added = all.emplace_back(name, name.substr(name.rfind(':') + 1), row["language"], row["declaration"]);
    llvm::SplitString(added.declaration, added.words, " ,;:&*<>()[]{}=");
    for (const llvm::StringRef word : added.words)
      if (const auto earlier = byWord.find(word); earlier != byWord.end())
        llvm::append_range(added.needs, earlier->second);
    byWord[added.word].push_back(all.size() - 1);
  }
  return all;
}

const std::vector<StandIn> &standIns() {
  static const std::vector<StandIn> all = readStandIns();
  return all;
}

} // namespace

llvm::ArrayRef<llvm::StringRef> ownersOfField(llvm::StringRef word) {
  static const llvm::StringMap<std::vector<llvm::StringRef>> owners = [] {
    llvm::StringMap<std::vector<llvm::StringRef>> found;
    for (const StandIn &standIn : standIns())
      for (const llvm::StringRef each : standIn.words)
        if (isWatchedWord(each) && isWatchedName((standIn.name + "::" + each).str()))
          found[each].push_back(standIn.word);
    return found;
  }();
  const auto found = owners.find(word);
  return found == owners.end() ? llvm::ArrayRef<llvm::StringRef>() : llvm::ArrayRef(found->second);
}

StandIns chooseStandIns(Language language, bool withThrust, llvm::function_ref<bool(llvm::StringRef)> isWanted) {
  const std::vector<StandIn> &all = standIns();
  std::vector<bool> chosen(all.size());
  for (size_t index = all.size(); index-- > 0;) {
    chosen[index] = all[index].appliesTo(language) && (withThrust || !all[index].name.starts_with("thrust::")) &&
                    (chosen[index] || isWanted(all[index].word));
    if (chosen[index])
      for (const size_t need : all[index].needs)
        chosen[need] = true;
  }
  StandIns result;
  for (const auto &[index, standIn] : llvm::enumerate(all)) {
    if (!chosen[index])
      continue;
    result.text += standIn.declaration.str() + "\n";
    result.names.insert(standIn.name);
  }
  return result;
}

} // namespace culift
