#pragma once

#include "model/files.h"
#include "model/finding.h"

#include <map>

namespace culift {

/// Shows unsafe fixes one by one, and reads the answers from standard input.
class Review {
public:
  bool operator()(const Files &files, const Finding &finding);

private:
  std::map<std::string, bool> answersByRule_;
  bool hasQuit_ = false;
};

} // namespace culift
