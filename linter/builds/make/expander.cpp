#include "builds/make/expander.h"

#include "builds/make/syntax.h"
#include "builds/make/text_functions.h"
#include "builds/shell/interpreter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace culift::make {

namespace {

constexpr size_t kCostOfShell = 512;

/// $(@D), $(<F) and the like.
bool isPartOfAutomatic(std::string_view name) {
  return name.size() == 2 && llvm::StringRef("@<^+*?").contains(name[0]) && (name[1] == 'D' || name[1] == 'F');
}

TracedText partsOf(const TracedText &paths, char part) {
  Words words = splitAt(paths);
  for (TracedText &word : words) {
    const size_t slash = word.str().rfind('/');
    word = part == 'F' ? word.substr(slash + 1) : slash == std::string::npos ? TracedText(".") : word.substr(0, slash);
  }
  return join(words);
}

} // namespace

std::optional<bool> isNonEmpty(const TracedText &text) {
  if (text.str().find_first_not_of(std::string(kBlanks) + TracedText::kUnknown) != std::string::npos)
    return true;
  return isDecidable(text) ? std::optional(!text.isKnown()) : std::nullopt;
}

TracedText Expander::expand(const TracedText &text) {
  TracedText result;
  expandInto(text, result);
  return result;
}

TracedText Expander::expandTest(const TracedText &text) {
  const llvm::SaveAndRestore missing(missingInclude, Span());
  return expand(text);
}

TracedText Expander::valueOf(const std::string &name) { return expandTest(TracedText("$(" + name + ")")); }

void Expander::expandInto(const TracedText &text, TracedText &result) {
  const std::string &whole = text.str();
  work += whole.size();
  for (size_t start = 0; start < whole.size();) {
    const size_t dollar = std::min(whole.find('$', start), whole.size());
    result.appendPart(text, start, dollar - start);
    if (dollar + 1 >= whole.size())
      return result.appendPart(text, dollar);
    start = skipReference(whole, dollar);
    if (whole[dollar + 1] == '$') {
      result.appendPart(text, dollar, 1);
      continue;
    }
    const size_t length = start - dollar;
    const std::string_view inside =
        std::string_view(whole).substr(dollar + (length == 2 ? 1 : 2), length == 2 ? 1 : length - 3);
    const Span call = extentOf(text, dollar, length);
    if (depth_ == 0) {
      workLimit_ = std::min(work + kMostWorkPerReference, kMostWork);
      isOverLimit_ = false;
    }
    const size_t before = result.size();
    isOverLimit_ |= depth_ >= kDeepestReference || (work += kCostOfReference) > workLimit_;
    if (!isOverLimit_) {
      const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
      expandReference(text, inside, call, result);
      isOverLimit_ |= result.size() > kLongestValue;
    }
    if (!isOverLimit_)
      continue;
    if (depth_ > 0)
      return;
    result = result.substr(0, before) + TracedText::unknown(call);
    if (workLimit_ < kMostWork)
      gaps_.push_back(
          {call, fmt::format("this expands beyond the limits of {} nested references, {} MiB of text and {} MiB "
                             "of work, so its value is unknown",
                             kDeepestReference, kLongestValue >> 20, kMostWorkPerReference >> 20)});
  }
}

void Expander::expandReference(const TracedText &text, std::string_view inside, Span call, TracedText &result) {
  const auto from = [&](size_t at) {
    return at < inside.size() ? text.substr(inside.data() - text.str().data() + at, inside.size() - at) : TracedText();
  };
  const size_t special =
      llvm::find_if(inside, [](char c) { return c == '$' || c == ':' || c == ' ' || c == '\t' || c == '\n'; }) -
      inside.begin();
  if (special == inside.size())
    return appendVariable(std::string(inside), call, result);
  if (isBlank(inside[special]))
    if (const std::optional<TracedText> value =
            callFunction(inside.substr(0, special), from(inside.find_first_not_of(kBlanks, special)), call)) {
      work += value->size();
      result += *value;
      return;
    }
  const TracedText name = expand(from(0));
  const size_t colon = name.str().find(':'), equals = name.str().find('=', colon);
  if (equals == std::string::npos)
    return appendVariable(name.str(), call, result);
  TracedText value;
  appendVariable(name.str().substr(0, colon), call, value);
  const TracedText pattern = name.substr(colon + 1, equals - colon - 1);
  const TracedText percent(pattern.str().find('%') == std::string::npos ? "%" : "");
  result += callTextFunction("patsubst", {percent + pattern, percent + name.substr(equals + 1), value}, call);
}

bool Expander::isLocal(std::string_view name) const {
  return llvm::any_of(locals, [&](const auto &local) { return local.first == name; });
}

void Expander::appendVariable(const std::string &name, Span call, TracedText &result) {
  const bool isPart = isPartOfAutomatic(name);
  outsideUses_ +=
      name.size() == 1 && llvm::isDigit(name[0]) && static_cast<size_t>(name[0] - '0') < argumentCount_ ? 0 : 1;
  for (const auto &[localName, value] : llvm::reverse(locals)) {
    if (localName == (isPart ? std::string_view(name).substr(0, 1) : name)) {
      work += value.size();
      result += isPart ? partsOf(value, name[1]) : value;
      return;
    }
  }
  if (name.find(TracedText::kUnknown) != std::string::npos)
    result += TracedText::unknown(call);
  else if (!appendFrom(scope, name, call, result) && missingInclude && name.size() > 1 && call)
    result += TracedText::unknown(missingInclude);
}

bool Expander::appendFrom(const Scope *from, const std::string &name, Span call, TracedText &result) {
  const std::shared_ptr<Variable> global = findGlobal(name);
  for (; from; from = from->outer) {
    const auto found = from->table->find(name);
    if (found == from->table->end() || (found->second->isPrivate && from->isInherited) ||
        (global && global->origin == Origin::CommandLine && found->second->origin != Origin::Override))
      continue;
    const size_t before = result.size();
    const std::shared_ptr<Variable> variable = found->second;
    if (variable->appendsToOuter && appendFrom(from->outer, name, call, result) && result.size() > before)
      result += " ";
    appendValue(variable, name, call, result);
    return true;
  }
  if (global)
    appendValue(global, name, call, result);
  return global != nullptr;
}

void Expander::appendValue(const std::shared_ptr<Variable> &variable, const std::string &name, Span call,
                           TracedText &result) {
  machineQuestions += variable->tellsMachine ? 1 : 0;
  if (!variable->isRecursive) {
    work += variable->value.size();
    result += variable->value;
  } else if (llvm::is_contained(expanding_, variable.get())) {
    gaps_.push_back({call, fmt::format("the variable '{}' refers to itself, so its value is unknown", name)});
    result += TracedText::unknown(call);
  } else {
    expanding_.push_back(variable.get());
    expandInto(variable->value, result);
    expanding_.pop_back();
  }
}

std::shared_ptr<Variable> Expander::findGlobal(const std::string &name) {
  if (const auto found = globals.find(name); found != globals.end())
    return found->second;
  const std::optional<TracedText> value =
      name == "PWD" ? TracedText(directory_.str()) : findInEnvironment(context_, environment_, name);
  return value ? std::make_shared<Variable>(Variable{*value, Origin::Environment, /*isRecursive=*/false}) : nullptr;
}

std::optional<Variable> Expander::find(const std::string &name) {
  for (const auto &[localName, value] : llvm::reverse(locals))
    if (localName == name)
      return Variable{value, Origin::CommandLine, /*isRecursive=*/false};
  for (const Scope *each = scope; each; each = each->outer)
    if (const auto found = each->table->find(name); found != each->table->end())
      return *found->second;
  const std::shared_ptr<Variable> global = findGlobal(name);
  return global ? std::optional(*global) : std::nullopt;
}

TracedText Expander::runShell(const TracedText &script, Span call) {
  ++machineQuestions;
  std::string key = directory_.str() + '\n' + script.str();
  for (const auto &[name, value] : environment_)
    key += '\n' + name + '=' + value.str();
  const auto [entry, isNew] = memo.shellAnswers.try_emplace(key);
  Memo::ShellAnswer &answer = entry->second;
  if (isNew || answer.script.pieces() != script.pieces()) {
    shell::Interpreter interpreter(context_, directory_, environment_, call);
    const TracedText output = interpreter.answer(script).output;
    answer = {script, replaceAll(output.substr(0, output.str().find_last_not_of('\n') + 1), "\n", TracedText(" ")),
              kCostOfShell * interpreter.commandCount(), interpreter.record().gaps};
    usedAnswers_.erase(&answer);
  }
  // A recursive variable asks the same question in every recipe.
  if (usedAnswers_.insert(&answer).second) {
    work += answer.work;
    llvm::append_range(gaps_, answer.gaps);
  }
  return answer.output;
}

} // namespace culift::make
