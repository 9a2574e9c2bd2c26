#pragma once

#include "builds/make/expander.h"
#include "builds/switches.h"

namespace culift::make {

/// The variables and the words that a conditional is written with.
struct TestShape {
  explicit TestShape(const TracedText &test);

  /// Whether it asks for the platform or the toolkit by name.
  bool namesMachine() const;

  std::string key; ///< Its text and place.
  std::vector<std::string> variables;
  Words literals;
  bool isPlain = true; ///< It calls only functions that compare or select words.
};

/// The switches of a test, by the test and the values that it sees. Most tests see the same in every configuration.
using TriedTests = std::unordered_map<std::string, std::vector<Switch>>;

/// Collects the switches of one evaluation. A variable is one if the user could set it and that would change a test;
/// it is none if the makefile works it out from the machine.
class SwitchFinder {
public:
  /// The variables of `fixed` are set by whoever started this make.
  SwitchFinder(Expander &expander, const std::set<std::string> &fixed, TriedTests &tried)
      : expander_(expander), fixed_(fixed), tried_(tried) {}

  void consider(const TestShape &shape, llvm::function_ref<std::optional<bool>()> decide);
  /// An assignment that would be made on another machine.
  void noteSkipped(const std::string &name, const TracedText &value) { skipped_[name].insert(trim(value).str()); }
  bool isSwitchable(const std::string &name);
  /// `isUsedAsText` tells whether a variable's value reaches anything but tests.
  std::vector<Switch> switches(llvm::function_ref<bool(const std::string &)> isUsedAsText) const;

private:
  struct Candidate {
    Switch setting;
    bool wasEmpty = false;
  };

  Expander &expander_;
  const std::set<std::string> &fixed_;
  TriedTests &tried_;
  std::map<std::string, std::set<std::string>> skipped_;
  std::vector<Candidate> candidates_;
  bool isTrying_ = false;
};

} // namespace culift::make
