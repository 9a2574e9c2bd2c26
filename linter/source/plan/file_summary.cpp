#include "source/plan/file_summary.h"

#include "knowledge/toolkit_headers.h"
#include "source/name_shape.h"

#include <algorithm>

#include <clang/Basic/CharInfo.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/xxhash.h>

namespace culift {
namespace {

using llvm::StringRef;

/// As in cudaDeviceProp or at::cuda, which a third party's header may have declared.
bool isRuntimeWord(StringRef word) {
  return word.consume_front("cuda") && (word.empty() || clang::isUppercase(word[0]));
}

/// Every run reads every file of the project through this, so it skips what a full lexer would work out. It may see
/// too much, never too little.
class Glance {
public:
  Glance(StringRef text, FileSummary &summary) : rest_(text), summary_(summary) {}

  void run() {
    while (!rest_.empty()) {
      if (clang::isAsciiIdentifierContinue(rest_.front()))
        readWord();
      else if (rest_.front() == '/')
        skipComment();
      else if (rest_.front() == '"' || rest_.front() == '\'')
        skipLiteral();
      else
        readPunctuation();
    }
    summary_.wordHashes.assign(words_.begin(), words_.end());
    std::ranges::sort(summary_.wordHashes);
  }

private:
  void skipComment() {
    rest_ = rest_.starts_with("//")   ? rest_.substr(rest_.find_first_of("\r\n"))
            : rest_.starts_with("/*") ? rest_.drop_front(2).split("*/").second
                                      : rest_.drop_front();
  }

  void skipLiteral() {
    size_t end = 1;
    while (end < rest_.size() && rest_[end] != rest_.front() && rest_[end] != '\n')
      end += rest_[end] == '\\' ? 2 : 1;
    // A lone quote is an apostrophe in dead text or a digit separator.
    rest_ = rest_.substr(end < rest_.size() && rest_[end] == rest_.front() ? end + 1 : 1);
  }

  void readPunctuation() {
    if (rest_.front() == '<' && rest_.starts_with("<<<") && !rest_.starts_with("<<<<") && last_ != '<')
      summary_.hasCudaSyntax = summary_.mayInvolveCuda = true;
    if (!clang::isWhitespace(rest_.front()))
      last_ = rest_.front();
    rest_ = rest_.drop_front();
  }

  void readWord() {
    size_t length = 1;
    while (length < rest_.size() && clang::isAsciiIdentifierContinue(rest_[length]))
      ++length;
    const StringRef word = rest_.take_front(length);
    rest_ = rest_.drop_front(length);
    const char before = std::exchange(last_, 'a');
    if (std::exchange(followsTest_, word == "defined" || word == "ifdef" || word == "ifndef"))
      summary_.testedMacros.push_back(word.str());
    if (word.ends_with("R") && word.size() <= 3 && rest_.starts_with("\""))
      skipRawString();
    else if ((before == '#' && (word == "include" || word == "include_next" || word == "import")) ||
             word == "__has_include")
      readIncludeName(before == '#');
    else if (!clang::isDigit(word.front()) && words_.insert(llvm::xxh3_64bits(word)).second)
      noteNewWord(word);
  }

  void skipRawString() {
    const auto [delimiter, body] = rest_.drop_front().split('(');
    rest_ = body.split((")" + delimiter.take_front(16) + "\"").str()).second;
  }

  void noteNewWord(StringRef word) {
    if (word == "__global__" || word == "__device__" || word == "__constant__")
      summary_.hasCudaSyntax = summary_.mayInvolveCuda = true;
    else if (!summary_.mayInvolveCuda && (isRuntimeWord(word) || isTelltaleWord(word)))
      summary_.mayInvolveCuda = true;
  }

  void readIncludeName(bool isDirective) {
    rest_ = rest_.ltrim(" \t(");
    const bool isAngled = rest_.starts_with("<");
    if (!isAngled && !rest_.starts_with("\"")) {
      summary_.hasComputedInclude |= isDirective;
      return;
    }
    const size_t end = rest_.find_first_of(isAngled ? ">\n" : "\"\n", 1);
    const StringRef name = rest_.slice(1, end);
    rest_ = rest_.substr(name.size() + 2);
    summary_.includes.push_back({name.str(), isAngled, !isDirective});
    summary_.mayInvolveCuda |= describeHeader(name).origin == HeaderOrigin::Toolkit;
  }

  StringRef rest_;
  FileSummary &summary_;
  llvm::DenseSet<uint64_t> words_;
  char last_ = '\n';
  bool followsTest_ = false;
};

FileSummary summarise(const Files &files, Path file) {
  FileSummary summary;
  llvm::Expected<std::string_view> text = files.read(file);
  if (!text) {
    summary.problem = llvm::toString(text.takeError());
    return summary;
  }
  summary.contentHash = llvm::xxh3_64bits(StringRef(*text));
  if (text->starts_with("\xFF\xFE") || text->starts_with("\xFE\xFF"))
    summary.problem = "it is saved as UTF-16, which nvcc on Linux rejects; save it as UTF-8";
  else
    Glance(*text, summary).run();
  return summary;
}

} // namespace

bool FileSummary::mentions(std::string_view word) const {
  return std::ranges::binary_search(wordHashes, llvm::xxh3_64bits(StringRef(word)));
}

const FileSummary &FileSummaries::of(Path file) {
  const auto [entry, added] = summaries_.try_emplace(file);
  if (added)
    entry->second = summarise(files_, file);
  return entry->second;
}

} // namespace culift
