#include "cli/review.h"

#include "report/report.h"

#include <llvm/ADT/StringExtras.h>

#include <iostream>

namespace culift {

bool Review::operator()(const Files &files, const Finding &finding) {
  const auto given = answersByRule_.find(finding.rule);
  if (given != answersByRule_.end() || hasQuit_)
    return given != answersByRule_.end() && given->second;
  writeForReview(llvm::outs(), files, finding);
  while (true) {
    llvm::outs() << "Apply this fix [y,n,a,d,q,?]? ";
    llvm::outs().flush();
    std::string line;
    const std::string answer = std::getline(std::cin, line) ? llvm::StringRef(line).trim().lower() : "q";
    llvm::outs() << '\n';
    hasQuit_ = answer == "q";
    if (answer == "a" || answer == "d")
      answersByRule_[finding.rule] = answer == "a";
    if (llvm::is_contained({"y", "yes", "n", "no", "a", "d", "q"}, answer))
      return answer[0] == 'y' || answer[0] == 'a';
    llvm::outs() << "y - apply it\nn - leave it\na - apply it and all later ones of this rule\n"
                    "d - leave it and all later ones of this rule\nq - ask no more, and write the safe fixes and those "
                    "accepted\n";
  }
}

} // namespace culift
