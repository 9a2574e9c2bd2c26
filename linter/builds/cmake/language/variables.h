#pragma once

#include "model/traced_text.h"

#include <deque>
#include <map>
#include <optional>

#include <llvm/ADT/StringMap.h>

namespace culift::cmake {

/// The cache, the changes to the environment, and the stack of directory and function scopes. Assignments can be
/// tried and taken back, which is how both sides of an unknown condition are followed.
class Variables {
public:
  static constexpr size_t kCache = 0;
  static constexpr size_t kEnvironment = 1;
  static constexpr size_t kTopScope = 2;

  /// Missing once unset.
  using Value = std::optional<TracedText>;
  using Slot = std::pair<size_t, std::string>;
  using Changes = std::map<Slot, Value>;

  Variables() : scopes_(kTopScope + 1) {}

  size_t current() const { return scopes_.size() - 1; }
  void pushScope() { scopes_.emplace_back(); }
  void popScope();

  /// What `scope` sees of the name, leaving the cache aside. Null if it was never set or unset.
  const Value *find(size_t scope, std::string_view name) const;
  const TracedText *valueIn(size_t scope, std::string_view name) const;
  void assign(size_t scope, std::string_view name, Value value);
  /// The current scope's own value, to be changed in place. Null if it has none.
  TracedText *modifiable(std::string_view name);
  /// Makes the slot unknown once the current scope ends, whatever is assigned until then.
  void spoilOnExit(const Slot &slot, Span cause) { scopes_.back().spoiled.emplace_back(slot, cause); }

  void beginTrial() { trials_.push_back({current(), {}}); }
  /// Takes back what was assigned since the trial began, and returns it.
  Changes endTrial();

private:
  struct Scope {
    llvm::StringMap<Value> values;
    std::vector<std::pair<Slot, Span>> spoiled;
  };
  struct Trial {
    size_t innermostScope = 0;
    std::map<Slot, std::optional<Value>> before;
  };

  void remember(size_t scope, std::string_view name);

  std::deque<Scope> scopes_;
  std::vector<Trial> trials_;
};

} // namespace culift::cmake
