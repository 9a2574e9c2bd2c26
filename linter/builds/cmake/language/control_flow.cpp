// Branches and loops. An unknown condition runs both sides from the same variables, and then merges what they
// assigned. Nothing that only one side says about architectures or flags survives that, so no error rests on a guess.

#include "builds/cmake/language/conditions.h"
#include "builds/cmake/language/interpreter.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::cmake {

namespace {

bool isSeparator(char c) { return c == ';' || c == ' '; }

/// How much of two values is the same whole items.
size_t sharedLength(const std::string &first, const std::string &second) {
  size_t length = std::ranges::mismatch(first, second).in1 - first.begin();
  const auto endsItem = [&](const std::string &text) { return length == text.size() || isSeparator(text[length]); };
  while (length > 0 && !(endsItem(first) && endsItem(second)))
    --length;
  return length;
}

/// Whether the items can be taken as present without leading to a false finding.
bool isHarmless(const TracedText &items) {
  return llvm::all_of(splitAt(items, "; "), [](const TracedText &item) {
    const llvm::StringRef extension = llvm::StringRef(item.str()).rsplit('.').second;
    return isHarmlessFlag(item.str()) ||
           llvm::is_contained({"c", "cc", "cpp", "cxx", "cu", "h", "hpp", "cuh"}, extension);
  });
}

bool areDefinitions(const TracedText &items) {
  return llvm::all_of(splitAt(items, "; \""), [](const TracedText &item) {
    return item.str().starts_with("-D") || isHarmlessFlag(item.str());
  });
}

TracedText eitherOf(const TracedText &first, const TracedText &second, const TracedText &unknown) {
  const size_t shared = sharedLength(first.str(), second.str());
  const TracedText &longer = first.size() >= second.size() ? first : second;
  const TracedText differing = first.substr(shared) + TracedText(" ") + second.substr(shared);
  if (isHarmless(differing))
    return longer;
  // An unknown definition leaves the other flags of a command certain.
  const size_t kept = shared + isSeparator(longer.str()[shared]);
  return longer.substr(0, kept) + TracedText(areDefinitions(differing) ? "-D" : "") + unknown;
}

bool isFatalMessage(const Invocation &invocation) {
  return invocation.name == "message" && !invocation.arguments.empty() &&
         invocation.arguments[0].text.str() == "FATAL_ERROR";
}

/// Whether the branch that opens at `index` always ends the configuration.
bool alwaysRefuses(const ListFile &file, size_t index) {
  const size_t end = file.invocations[index].blockEnd;
  for (++index; index < end; index = file.invocations[index].blockEnd ? file.invocations[index].blockEnd : index + 1)
    if (isFatalMessage(file.invocations[index]))
      return true;
  return false;
}

/// The numbers of foreach(x RANGE ...), or one unknown.
Words rangeOf(Values bounds, Span cause) {
  std::vector<int64_t> numbers;
  for (const TracedText &bound : bounds) {
    const std::optional<int64_t> number = integerOf(bound.str());
    if (!number || *number < INT32_MIN || *number > INT32_MAX)
      return {TracedText::unknown(cause)};
    numbers.push_back(*number);
  }
  if (numbers.empty())
    return {};
  const int64_t first = numbers.size() > 1 ? numbers[0] : 0;
  const int64_t last = numbers[numbers.size() > 1 ? 1 : 0];
  const int64_t step = numbers.size() > 2 && numbers[2] != 0 ? numbers[2] : first <= last ? 1 : -1;
  Words items;
  for (int64_t each = first; (step > 0 ? each <= last : each >= last) && items.size() <= kMostIterations; each += step)
    items.emplace_back(std::to_string(each), cause);
  return items;
}

} // namespace

Truth Interpreter::test(const Invocation &invocation) {
  invocation_ = &invocation;
  missedFile = matchedSwitch = false;
  const llvm::SaveAndRestore testing(isTesting_, true);
  std::vector<Operand> operands;
  for (const Argument &argument : invocation.arguments) {
    Words words;
    expandInto(words, argument);
    const TracedText written = substituted(argument);
    llvm::StringRef variable = written.str();
    if (variable.starts_with("$ENV{"))
      variable = variable.drop_front();
    else if (!variable.consume_front("${") || !variable.consume_back("}") || words.size() > 1)
      variable = "";
    if (words.empty() && environmentName(variable) && isSettable(variable))
      offerSwitch(variable, "ON", /*isPlaceholder=*/true);
    for (TracedText &word : words)
      operands.push_back({std::move(word), argument.kind != Argument::Kind::Unquoted, variable.str()});
  }
  const Truth truth = evaluateCondition(*this, std::move(operands));
  return truth ? truth : configuration_.assumed(invocation.span);
}

/// Each configuration costs a whole evaluation, so a package is hidden only if that leads to more than a message.
void Interpreter::offerMissingPackages(const ListFile &file, size_t index, bool isTaken) {
  const Invocation &opener = file.invocations[index];
  size_t end = opener.blockEnd;
  while (isTaken && file.invocations[end].blockEnd != 0)
    end = file.invocations[end].blockEnd;
  const size_t begin = isTaken ? opener.blockEnd : index;
  const auto isIdle = [](const Invocation &each) {
    return llvm::is_contained({"message", "if", "elseif", "else", "endif"}, each.name);
  };
  for (const Argument &argument : opener.arguments)
    if (const auto found = optionalPackages.find(llvm::StringRef(argument.text.str()).trim("${}").upper());
        found != optionalPackages.end() &&
        !llvm::all_of(std::span(file.invocations).subspan(begin, end - begin), isIdle))
      offerSwitch(found->second, "ON");
}

/// Evaluates the tests from `index` on only for the switches that they offer.
void Interpreter::offerLaterBranches(const ListFile &file, size_t index) {
  variables.beginTrial();
  for (; file.invocations[index].name == "elseif"; index = file.invocations[index].blockEnd)
    test(file.invocations[index]);
  variables.endTrial();
}

/// The branch that opens at `index` is being taken.
void Interpreter::noteVersionRefusal(const ListFile &file, size_t index) {
  const auto isToolkitVersion = [&](const Argument &argument) {
    const llvm::StringRef name = llvm::StringRef(argument.text.str()).trim("${}");
    const bool isVersion = name.starts_with("CUDA_VERSION") || name.starts_with("CUDAToolkit_VERSION") ||
                           name == "CMAKE_CUDA_COMPILER_VERSION";
    return isVersion && cached(name) && !variables.valueIn(variables.current(), name);
  };
  const Invocation &opener = file.invocations[index];
  // With more operands, something else may be what it objects to.
  if (opener.arguments.size() <= 4 && branch_ == 0 && llvm::any_of(opener.arguments, isToolkitVersion) &&
      alwaysRefuses(file, index))
    project.facts.refusals.push_back({opener.span});
}

void Interpreter::runBranches(const ListFile &file, size_t index) {
  for (; file.invocations[index].blockEnd != 0; index = file.invocations[index].blockEnd) {
    const Invocation &opener = file.invocations[index];
    const Block body{&file, index + 1, opener.blockEnd};
    const Truth truth = opener.name == "else" ? true : test(opener);
    if (truth && !optionalPackages.empty())
      offerMissingPackages(file, index, *truth);
    if (truth == false || (!truth && alwaysRefuses(file, index)))
      continue;
    if (truth && opener.name != "else") {
      noteVersionRefusal(file, index);
      if (const llvm::SaveAndRestore missed(missedFile); matchedSwitch)
        offerLaterBranches(file, body.end);
    }
    if (truth || (file.invocations[body.end].name == "else" && alwaysRefuses(file, body.end)))
      return run(body);
    const llvm::SaveAndRestore deeper(depth_, std::min(depth_ + 1, kDeepestNesting));
    return runEither(opener.span, [&] { run(body); }, [&] { runBranches(file, body.end); });
  }
}

void Interpreter::runEither(Span site, llvm::function_ref<void()> first, llvm::function_ref<void()> second) {
  const llvm::SaveAndRestore innermost(branchSite_, site);
  const auto attempt = [&](llvm::function_ref<void()> side) {
    const llvm::SaveAndRestore inside(branch_, ++branchCount_);
    variables.beginTrial();
    if (flow_ != Flow::Exhausted)
      side();
    return std::pair(variables.endTrial(), flow_ == Flow::Exhausted ? flow_ : std::exchange(flow_, Flow::Next));
  };
  auto one = attempt(first);
  auto other = attempt(second);
  if (flow_ == Flow::Exhausted)
    return;
  // The side that gets further decides what is run next.
  if (other.second < one.second)
    std::swap(one, other);
  flow_ = one.second;
  if (other.second == one.second || other.second < Flow::Return)
    return merge(site, one.first, other.first);
  for (auto &[slot, value] : one.first)
    variables.assign(slot.first, slot.second, std::move(value));
  if (other.second == Flow::Return)
    for (const auto &[slot, value] : other.first)
      if (slot.first < variables.current())
        variables.spoilOnExit(slot, unknown(site).origin());
}

void Interpreter::merge(Span site, const Variables::Changes &first, const Variables::Changes &second) {
  Variables::Changes all = first;
  all.insert(second.begin(), second.end());
  for (auto &[slot, merged] : all) {
    const auto outcome = [&, &slot = slot](const Variables::Changes &changes) -> Variables::Value {
      if (const auto found = changes.find(slot); found != changes.end())
        return found->second;
      const TracedText *before = variables.valueIn(slot.first, slot.second);
      before = before ? before : cached(slot.second);
      return before ? Variables::Value(*before) : std::nullopt;
    };
    const TracedText one = outcome(first).value_or(TracedText());
    const TracedText other = outcome(second).value_or(TracedText());
    spend(1 + (one.size() + other.size()) / 64);
    // A cache entry that only one side declares is the user's to set, or CMake's own, and so the same either way.
    const bool isDeclaration = slot.first == Variables::kCache && !(outcome(first) && outcome(second)) &&
                               (offered.contains(slot.second) || !(one.origin() || other.origin()));
    if (one.str() != other.str() && !isDeclaration) {
      merged = eitherOf(one, other, unknown(site));
      if (!merged->isKnown() && mentionsGpu(slot.second + one.str() + other.str()))
        offerAssumptions();
    }
    variables.assign(slot.first, slot.second, std::move(merged));
  }
}

/// Whether the loop goes on.
bool Interpreter::runIteration(Block body) {
  if (spend(1))
    run(body);
  const bool goesOn = flow_ == Flow::Next || flow_ == Flow::Continue;
  if (flow_ < Flow::Return)
    flow_ = Flow::Next;
  return goesOn;
}

void Interpreter::runForeach(Block body, const Words &arguments) {
  if (arguments.size() < 2)
    return;
  const Keywords zipped(arguments, {"IN", "ZIP_LISTS"});
  if (zipped.has("IN") && zipped.has("ZIP_LISTS"))
    return runZipped(body, zipped.leading(), zipped["ZIP_LISTS"]);
  Words items(arguments.begin() + 1, arguments.end());
  if (arguments[1].str() == "RANGE") {
    items = rangeOf(Values(arguments).subspan(2), here());
    if (items.size() > kMostIterations)
      addGap(fmt::format("this loop was cut short after {} rounds", kMostIterations));
  } else if (arguments[1].str() == "IN") {
    const Keywords keywords(Values(arguments).subspan(2), {"LISTS", "ITEMS"});
    items.clear();
    for (const TracedText &list : keywords["LISTS"])
      if (spend(items.size() / 8))
        llvm::append_range(items, splitList(get(list.str()), Empties::Keep));
    llvm::append_range(items, keywords["ITEMS"]);
  }
  const std::string &name = arguments[0].str();
  const TracedText *outer = variables.valueIn(variables.current(), name);
  Variables::Value before = outer ? Variables::Value(*outer) : std::nullopt;
  for (TracedText &item : items) {
    set(name, std::move(item));
    if (!runIteration(body))
      break;
  }
  variables.assign(variables.current(), name, std::move(before));
}

void Interpreter::runZipped(Block body, Values names, Values lists) {
  std::vector<Words> columns;
  size_t rows = 0;
  for (const TracedText &list : lists) {
    rows = std::max(rows, columns.emplace_back(splitList(get(list.str()), Empties::Keep)).size());
    if (names.empty() || !spend(rows / 8))
      return;
  }
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns.size(); ++column)
      set(names.size() == lists.size() && names.size() > 1 ? names[column].str()
                                                           : fmt::format("{}_{}", names[0].str(), column),
          row < columns[column].size() ? columns[column][row] : TracedText());
    if (!runIteration(body))
      break;
  }
}

void Interpreter::runWhile(Block body, const Invocation &opener) {
  for (unsigned round = 0; round < kMostIterations; ++round) {
    const Truth truth = test(opener);
    if (!truth)
      return runEither(opener.span, [&] { runIteration(body); }, [] {});
    if (!*truth || !runIteration(body))
      return;
  }
  // A loop that only an unknown condition would have ended leaves its variables unknown.
  addGap(fmt::format("this loop was cut short after {} rounds", kMostIterations));
  runEither(opener.span, [&] { runIteration(body); }, [] {});
}

} // namespace culift::cmake
