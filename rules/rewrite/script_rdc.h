#pragma once

#include "rules/rewrite/list_edits.h"

#include <map>

namespace culift {

/// What a fix that gives an extension a device link takes for granted.
constexpr std::string_view kTorchDeviceLinkNeeds = "that PyTorch 1.13 or newer builds it with ninja";

/// Turns on separate compilation in the calls that declare PyTorch extensions and Meson targets.
class ScriptRdc {
public:
  explicit ScriptRdc(const Files &files) : files_(files) {}

  static bool serves(const Step &step);

  /// Each returns false if the call cannot be edited.
  bool compileWithRdc(const Step &compile);
  /// Gives `link` a device link for the architectures of `compile`.
  bool deviceLink(const Step &link, const Step &compile);

  Edits edits() const;

private:
  bool addToArgument(const Step &step, const std::string &name, const std::vector<std::string> &flags);
  bool addToNvccEntry(const Step &step, const std::string &flag);
  bool addToList(const BuildText &text, Span list, const std::vector<std::string> &flags);
  void addArgument(Span call, const std::string &argument);

  const Files &files_;
  Edits edits_;
  /// By call. They are added together, since they all go at its end.
  std::map<Span, std::vector<std::string>> newArguments_;
};

} // namespace culift
