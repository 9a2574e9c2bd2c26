#include "builds/cmake/commands/commands.h"

#include <algorithm>

namespace culift::cmake {

namespace {

/// One call of list(): the variable's items, and the arguments after its name.
class ListCall {
public:
  ListCall(Interpreter &cmake, Values arguments)
      : cmake_(cmake), name_(arguments[1].str()), list_(cmake.get(name_)), items_(splitList(list_, Empties::Keep)),
        rest_(arguments.subspan(2)) {
    cmake.spend(items_.size() / 8);
  }

  void run(std::string_view operation) {
    if (operation == "LENGTH" || operation == "GET" || operation == "FIND" || operation == "SUBLIST" ||
        operation == "JOIN") {
      if (!rest_.empty())
        cmake_.set(rest_.back().str(), read(operation).value_or(cmake_.unknown()));
      return;
    }
    const Keywords keywords(rest_, {"OUTPUT_VARIABLE"});
    const bool isRedirected = operation == "TRANSFORM" && keywords.has("OUTPUT_VARIABLE");
    if (isRedirected)
      rest_ = keywords.leading();
    const std::string output = isRedirected ? keywords.first("OUTPUT_VARIABLE").str() : name_;
    if (!change(operation))
      cmake_.setUnknown(output);
    else if (!items_.empty() || !list_.empty() || isRedirected)
      cmake_.set(output, joinList(items_));
  }

private:
  /// `extra` allows the place after the last item.
  std::optional<size_t> indexOf(const TracedText &text, size_t extra = 0) const {
    std::optional<int64_t> index = integerOf(text.str());
    if (index && *index < 0)
      *index += static_cast<int64_t>(items_.size());
    if (!index || *index < 0 || static_cast<size_t>(*index) >= items_.size() + extra)
      return std::nullopt;
    return *index;
  }

  std::optional<TracedText> read(std::string_view operation) const {
    const Values given = rest_.first(rest_.size() - 1);
    if (operation == "JOIN" && given.size() == 1)
      return given[0].size() * items_.size() > kLargestValue ? cmake_.unknown() : join(items_, given[0].str());
    if (operation == "FIND" && given.size() == 1) {
      const auto found = std::ranges::find(items_, given[0].str(), &TracedText::str);
      if (given[0].isKnown() && (found != items_.end() || list_.isKnown()))
        return cmake_.computed(found == items_.end() ? "-1" : std::to_string(found - items_.begin()));
    }
    // An unknown item may be any number of items.
    if (llvm::any_of(items_, isOpaque))
      return std::nullopt;
    if (operation == "LENGTH")
      return cmake_.computed(std::to_string(items_.size()));
    if (operation == "SUBLIST" && given.size() == 2) {
      const std::optional<size_t> first = indexOf(given[0], 1);
      const std::optional<int64_t> count = integerOf(given[1].str());
      if (first && count)
        return joinList(Values(items_).subspan(*first, std::min<size_t>(*count, items_.size() - *first)));
    }
    return operation == "GET" ? itemsAt(given) : std::nullopt;
  }

  std::optional<TracedText> itemsAt(Values indices) const {
    if (items_.empty())
      return TracedText("NOTFOUND");
    Words chosen;
    for (const TracedText &each : indices) {
      const std::optional<size_t> index = indexOf(each);
      if (!index || !cmake_.spend(items_[*index].size() / 64))
        return std::nullopt;
      chosen.push_back(items_[*index]);
    }
    return joinList(chosen);
  }

  /// False if the result is unknown.
  bool change(std::string_view operation) {
    if (operation == "PREPEND")
      items_.insert(items_.begin(), rest_.begin(), rest_.end());
    else if (operation == "REVERSE")
      std::ranges::reverse(items_);
    else if (operation == "REMOVE_DUPLICATES")
      removeDuplicates();
    else if (operation == "SORT")
      sort();
    else if (operation == "POP_BACK" || operation == "POP_FRONT")
      pop(operation == "POP_BACK");
    else
      return (operation == "INSERT" && insert()) || (operation == "REMOVE_ITEM" && removeItems()) ||
             (operation == "REMOVE_AT" && removeAt()) || (operation == "FILTER" && filter()) ||
             (operation == "TRANSFORM" && transform());
    return true;
  }

  bool insert() {
    const std::optional<size_t> index = rest_.empty() ? std::nullopt : indexOf(rest_[0], 1);
    if (index)
      items_.insert(items_.begin() + *index, rest_.begin() + 1, rest_.end());
    return index.has_value();
  }

  bool removeItems() {
    llvm::StringSet<> unwanted;
    for (const TracedText &item : rest_)
      unwanted.insert(item.str());
    std::erase_if(items_, [&](const TracedText &item) { return item.isKnown() && unwanted.contains(item.str()); });
    return llvm::none_of(rest_, isOpaque);
  }

  bool removeAt() {
    std::set<size_t> indices;
    for (const TracedText &each : rest_) {
      const std::optional<size_t> index = indexOf(each);
      if (!index)
        return false;
      indices.insert(*index);
    }
    for (const size_t index : llvm::reverse(indices))
      items_.erase(items_.begin() + index);
    return true;
  }

  void removeDuplicates() {
    llvm::StringSet<> seen;
    std::erase_if(items_, [&](const TracedText &item) { return !seen.insert(item.str()).second; });
  }

  void sort() {
    const Keywords options(rest_, {"NATURAL", "INSENSITIVE", "DESCENDING"});
    std::ranges::stable_sort(items_, [&](const TracedText &left, const TracedText &right) {
      const llvm::StringRef text = left.str();
      const int order = options.has("NATURAL")       ? text.compare_numeric(right.str())
                        : options.has("INSENSITIVE") ? text.compare_insensitive(right.str())
                                                     : text.compare(right.str());
      return options.has("DESCENDING") ? order > 0 : order < 0;
    });
  }

  void pop(bool fromBack) {
    for (size_t index = 0; index < std::max<size_t>(rest_.size(), 1); ++index) {
      const bool isNamed = index < rest_.size();
      if (items_.empty()) {
        if (isNamed)
          cmake_.unset(rest_[index].str());
        continue;
      }
      const auto item = fromBack ? items_.end() - 1 : items_.begin();
      if (isNamed)
        cmake_.set(rest_[index].str(), *item);
      if (!isOpaque(*item))
        items_.erase(item);
    }
  }

  const Pattern *patternOf(const TracedText &expression) const {
    const Pattern &pattern = cmake_.workspace.pattern(expression.str());
    return expression.isKnown() && pattern.isValid() ? &pattern : nullptr;
  }

  bool filter() {
    const Pattern *pattern = rest_.size() == 3 ? patternOf(rest_[2]) : nullptr;
    if (pattern)
      std::erase_if(items_, [&](const TracedText &item) {
        return !isOpaque(item) && pattern->find(item).has_value() != (rest_[0].str() == "INCLUDE");
      });
    return pattern;
  }

  std::optional<TracedText> transformed(const TracedText &item) const {
    const std::string &action = rest_[0].str();
    if (action == "TOUPPER" || action == "TOLOWER")
      return action == "TOUPPER" ? toUpper(item) : toLower(item);
    if (action == "STRIP")
      return trim(item);
    if ((action == "APPEND" || action == "PREPEND") && rest_.size() > 1)
      return action == "APPEND" ? item + rest_[1] : rest_[1] + item;
    const Pattern *pattern = action == "REPLACE" && rest_.size() > 2 ? patternOf(rest_[1]) : nullptr;
    if (!pattern)
      return std::nullopt;
    return isOpaque(item) ? item : pattern->replace(item, rest_[2], kLargestValue);
  }

  bool transform() {
    const Keywords selectors(rest_, {"AT", "FOR", "REGEX"});
    if (rest_.empty() || selectors.has("FOR"))
      return false;
    const Pattern *wanted = selectors.has("REGEX") ? patternOf(selectors.first("REGEX")) : nullptr;
    for (size_t index = 0; index < items_.size(); ++index) {
      const auto isThis = [&](const TracedText &each) { return indexOf(each) == index; };
      if ((wanted && !wanted->find(items_[index])) || (selectors.has("AT") && llvm::none_of(selectors["AT"], isThis)))
        continue;
      std::optional<TracedText> item = transformed(items_[index]);
      if (!item || !cmake_.spend(item->size() / 64))
        return false;
      items_[index] = std::move(*item);
    }
    return true;
  }

  Interpreter &cmake_;
  const std::string &name_;
  TracedText list_;
  Words items_;
  Values rest_;
};

void list(Interpreter &cmake, Values arguments) {
  if (arguments[0].str() != "APPEND")
    ListCall(cmake, arguments).run(arguments[0].str());
  else if (arguments.size() > 2)
    cmake.append(arguments[1].str(), ";", joinList(arguments.subspan(2)));
}

} // namespace

Builtins listCommands() { return {{"list", 2, list}}; }

} // namespace culift::cmake
