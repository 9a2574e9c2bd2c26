#pragma once

#include "model/source_facts.h"
#include "source/job.h"
#include "source/preprocess/token_stream.h"

namespace culift {

/// Tokens that spell a watched name. Whether they mean it is for the parse to say.
struct Candidate {
  /// What must be parsed for the rules to judge and fix it.
  enum class Need {
    Word,    ///< Only the declarations of that name.
    Nothing, ///< No body, but the declaration that it stands in.
    Function,
    Callers,    ///< Its function, and the device code and launches that lead there.
    DeviceCode, ///< All device code, if it stands in device code; else nothing.
    Everything,
  };
  Reference::Kind kind = Reference::Kind::Name;
  std::string name; ///< For a field, without its struct.
  TokenRange tokens;
  bool isUncertain = false;
  Need need = Need::Function;
};

/// Whether the tokens at `index` read as a call of CUDA's runtime, or of cuBLAS, which had a device runtime too.
inline bool isRuntimeCall(const TokenStream &tokens, int index) {
  return tokens[index + 1].is(clang::tok::l_paren) &&
         (tokens.word(index).starts_with("cuda") || tokens.word(index).starts_with("cublas")) &&
         !tokens.isMemberAccess(index - 1);
}

/// The member `get` of what may be one of Thrust's tuples.
inline bool isTupleMember(const Candidate &candidate) {
  return candidate.kind == Reference::Kind::Field && candidate.name == "get";
}

/// Whether the word may name a type whose operators some release began to declare.
bool hasOperatorsInToolkit(llvm::StringRef type);

/// Whether the unit has volatile data, and was built only for GPUs whose warps ran in lockstep.
bool mayNeedLockstep(const ParseJob &job, const TokenStream &tokens);

/// In the order of the stream.
std::vector<Candidate> findCandidates(const TokenStream &tokens, bool isCuda);

} // namespace culift
