#pragma once

#include "model/source_facts.h"
#include "source/frontend/token_stream.h"

namespace culift {

/// Tokens that spell a watched name. Whether they mean it is for the parse to say.
struct Candidate {
  Reference::Kind kind = Reference::Kind::Name;
  std::string name; ///< For a field, without its struct.
  TokenRange tokens;
  bool isUncertain = false;
};

/// In the order of the stream.
std::vector<Candidate> findCandidates(const TokenStream &tokens, bool isCuda);

} // namespace culift
