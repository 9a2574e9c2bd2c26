#include "builds/cmake/language/variables.h"

namespace culift::cmake {

void Variables::popScope() {
  const auto spoiled = std::move(scopes_.back().spoiled);
  scopes_.pop_back();
  for (const auto &[slot, cause] : spoiled)
    assign(slot.first, slot.second, TracedText::unknown(cause));
}

const Variables::Value *Variables::find(size_t scope, std::string_view name) const {
  const uint32_t hash = llvm::StringMapImpl::hash(name);
  for (;; --scope) {
    const llvm::StringMap<Value> &values = scopes_[scope].values;
    if (const auto found = values.find(name, hash); found != values.end())
      return &found->second;
    if (scope <= kTopScope)
      return nullptr;
  }
}

const TracedText *Variables::valueIn(size_t scope, std::string_view name) const {
  const Value *value = find(scope, name);
  return value && *value ? &**value : nullptr;
}

void Variables::remember(size_t scope, std::string_view name) {
  if (trials_.empty() || scope > trials_.back().innermostScope)
    return;
  const auto [entry, isFirst] = trials_.back().before.try_emplace({scope, std::string(name)});
  if (const auto found = scopes_[scope].values.find(name); isFirst && found != scopes_[scope].values.end())
    entry->second.emplace(found->second);
}

void Variables::assign(size_t scope, std::string_view name, Value value) {
  remember(scope, name);
  scopes_[scope].values[name] = std::move(value);
}

TracedText *Variables::modifiable(std::string_view name) {
  const auto found = scopes_.back().values.find(name);
  if (found == scopes_.back().values.end() || !found->second)
    return nullptr;
  remember(current(), name);
  return &*found->second;
}

Variables::Changes Variables::endTrial() {
  Changes changes;
  for (auto &[slot, before] : trials_.back().before) {
    llvm::StringMap<Value> &values = scopes_[slot.first].values;
    changes[slot] = std::move(values[slot.second]);
    if (before)
      values[slot.second] = std::move(*before);
    else
      values.erase(slot.second);
  }
  trials_.pop_back();
  return changes;
}

} // namespace culift::cmake
