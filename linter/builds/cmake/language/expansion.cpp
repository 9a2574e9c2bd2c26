// Looking variables up, and turning a command's arguments into values.

#include "builds/cmake/language/interpreter.h"
#include "builds/cmake/toolkit.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace culift::cmake {

namespace {

/// The steps that a copy of the text counts as. A piece takes far more memory than a byte.
size_t costOf(const TracedText &text) { return text.size() / 64 + text.pieces().size() / 16; }

/// The length of the "${", "$ENV{" or "$CACHE{" that `text` starts with, or 0.
size_t openingLength(std::string_view text) {
  for (const std::string_view opening : {"${", "$ENV{", "$CACHE{"})
    if (text.starts_with(opening))
      return opening.size();
  return 0;
}

/// Returns how many bytes follow the backslash at `at`.
size_t appendEscape(TracedText &result, const TracedText &text, size_t at) {
  const std::string_view rest = std::string_view(text.str()).substr(at + 1);
  if (rest.starts_with('\n') || rest.starts_with("\r\n"))
    return rest.find('\n') + 1;
  if (const size_t named = std::string_view("ntr").find(rest[0]); named != std::string_view::npos)
    result += TracedText(std::string_view("\n\t\r").substr(named, 1), text.substr(at, 2).origin());
  else if (rest[0] == ';')
    result.appendPart(text, at, 2);
  else
    result.appendPart(text, at + 1, 1);
  return 1;
}

/// Whether CMake or the machine decides the variable, and not the person who configures.
bool isPlatformVariable(std::string_view name) {
  static const llvm::StringSet<> platforms = {
      "WIN32", "WIN64", "WINDOWS", "WINCE",  "WINRT", "APPLE", "MACOS",      "MACOSX", "OSX",     "DARWIN",  "IOS",
      "XCODE", "MINGW", "MSYS",    "CYGWIN", "BSD",   "AIX",   "EMSCRIPTEN", "WASI",   "ANDROID", "QNX",     "QNXNTO",
      "UNIX",  "LINUX", "BORLAND", "WATCOM", "HAIKU", "ARM",   "AARCH64",    "ARM64",  "CLANG",   "GHSMULTI"};
  if (name == "CMAKE_BUILD_TYPE" || name.starts_with("CMAKE_DISABLE_FIND_PACKAGE_"))
    return false;
  return platforms.contains(name) || name.starts_with("CMAKE_") || name.starts_with("MSVC") ||
         name.starts_with("WINDOWS_") || name.starts_with("ARG") || name.starts_with('_') || name.ends_with("_FOUND") ||
         name.starts_with("CUDA_VERSION") || name.starts_with("CUDAToolkit_") ||
         (name.starts_with("CUDA_") && name.ends_with("_LIBRARY"));
}

/// What an installed package leaves in a variable, as far as its name tells. Its folders, libraries and
/// definitions are no gap in the reading, so they are blamed on nothing.
TracedText packageValue(llvm::StringRef name, const TracedText &unknown) {
  const auto endsWith = [&](std::initializer_list<llvm::StringRef> suffixes) {
    return llvm::any_of(suffixes, [&](llvm::StringRef suffix) { return name.ends_with(suffix); });
  };
  if (endsWith({"_FOUND"}))
    return TracedText("TRUE");
  if (endsWith({"_LIBRARIES", "_LIBRARY", "_LIBS", "_LDFLAGS", "_LINK_FLAGS"}))
    return TracedText("-l") + TracedText::unknown();
  if (endsWith({"_DEFINITIONS", "_CFLAGS", "_CFLAGS_OTHER", "_CXX_FLAGS", "_C_FLAGS", "_COMPILE_FLAGS"}))
    return TracedText("-D") + TracedText::unknown();
  if (endsWith({"_DIR", "_DIRS", "_PATH", "_INCLUDES", "_EXECUTABLE"}))
    return TracedText("/") + TracedText::unknown();
  return unknown;
}

} // namespace

TracedText Interpreter::unknown(Span cause) const {
  // What follows from a value that the user would pass is no gap in the reading.
  if (llvm::any_of(configuration_.switches, std::mem_fn(&Switch::isPlaceholder)))
    return TracedText::unknown();
  return TracedText::unknown(cause ? cause : here());
}

const TracedText *Interpreter::guess(std::string_view name) {
  const auto answer = [&](TracedText value) { return &(guessed_ = std::move(value)); };
  if (name.find(TracedText::kUnknown) != std::string_view::npos || possiblySet.contains(name))
    return answer(unknown());
  if (std::optional<TracedText> library = toolkitLibraryVariable(*this, name))
    return answer(std::move(*library));
  if (packages.empty())
    return nullptr;
  // Many packages look for CUDA themselves.
  if (name.starts_with("CUDA") && name.find("_VERSION") != std::string_view::npos && !workspace.mayAssign(name))
    return answer(unknown());
  const std::string lower = llvm::StringRef(name).lower();
  for (size_t end = lower.find('_'); end != std::string::npos; end = lower.find('_', end + 1))
    if (packages.contains(std::string_view(lower).substr(0, end)))
      return answer(packageValue(name, unknown()));
  return nullptr;
}

const TracedText *Interpreter::find(std::string_view name) {
  const Variables::Value *own = variables.find(variables.current(), name);
  if (own && *own)
    return &**own;
  const TracedText *value = cached(name);
  if (!value)
    return own ? nullptr : guess(name);
  if (offered.lookup(name))
    offerSwitch(name, truthOf(*value) == true ? "OFF" : "ON");
  if (const Switch *chosen = configuration_.find(name); chosen && chosen->isPlaceholder && !isTesting_)
    return &(guessed_ = anyOtherValue());
  return value;
}

TracedText Interpreter::get(std::string_view name) {
  const TracedText *value = find(name);
  return value && spend(costOf(*value)) ? *value : TracedText();
}

void Interpreter::set(std::string_view name, TracedText value) {
  if (value.size() > kLargestValue) {
    addGap(fmt::format("the value of {} grows past {} bytes", name, kLargestValue));
    value = unknown();
  }
  variables.assign(variables.current(), name, std::move(value));
}

void Interpreter::setInParent(std::string_view name, Variables::Value value) {
  if (variables.current() == Variables::kTopScope)
    return;
  // The current scope is a copy of its parent's, and keeps what it saw.
  const TracedText *seen = variables.valueIn(variables.current(), name);
  variables.assign(variables.current(), name, seen ? Variables::Value(*seen) : std::nullopt);
  variables.assign(variables.current() - 1, name, std::move(value));
}

void Interpreter::append(std::string_view name, std::string_view separator, const TracedText &more) {
  TracedText *own = variables.modifiable(name);
  TracedText value = own ? std::move(*own) : get(name);
  if (!value.empty())
    value += separator;
  value += more;
  set(name, std::move(value));
}

std::optional<TracedText> Interpreter::environment(const std::string &name) const {
  if (const Variables::Value *changed = variables.find(Variables::kEnvironment, name))
    return *changed;
  if (const Switch *chosen = configuration_.find("ENV{" + name + "}"))
    return chosen->isPlaceholder && !isTesting_ ? anyOtherValue() : chosen->value;
  return findInEnvironment(context(), {}, name);
}

void Interpreter::setMatches(Values groups) {
  for (size_t index = 0; index < std::max(groups.size(), matchCount_); ++index)
    set(fmt::format("CMAKE_MATCH_{}", index), index < groups.size() ? groups[index] : TracedText());
  matchCount_ = std::max(groups.size(), matchCount_);
  while (!groups.empty() && groups.back().empty())
    groups = groups.first(groups.size() - 1);
  set("CMAKE_MATCH_COUNT", std::to_string(groups.empty() ? 0 : groups.size() - 1));
}

void Interpreter::offerSwitch(std::string_view name, std::string_view value, bool isPlaceholder) {
  if (!configuration_.find(name))
    observations.offers.insert({isPlaceholder, std::string(name), std::string(value), here()});
}

bool Interpreter::isSettable(std::string_view name) const {
  if (const std::optional<std::string> variable = environmentName(name))
    return !describesMachine(*variable) && !environment(*variable);
  if (!isName(name) || isPlatformVariable(name))
    return false;
  if (defaulted.contains(name))
    return true;
  if (variables.find(variables.current(), name))
    return false;
  return offered.contains(name) || (!cached(name) && !workspace.mayAssign(name));
}

TracedText Interpreter::dereference(std::string_view kind, const TracedText &name, Span reference) {
  if (kind == "$ENV{")
    return environment(name.str()).value_or(TracedText());
  const TracedText *value = kind == "$CACHE{" ? cached(name.str()) : find(name.str());
  if (!value || !spend(costOf(*value)))
    return {};
  // CMake's own variables are written nowhere, so a library in one is reported where it is asked for.
  return !value->origin() && name.str().ends_with("_LIBRARY") ? TracedText(value->str(), reference) : *value;
}

TracedText Interpreter::expand(const TracedText &text, bool withEscapes) {
  struct Reference {
    size_t start = 0;
    std::string_view kind;
    TracedText before;
  };
  const std::string_view source = text.str();
  std::vector<Reference> open;
  TracedText result;
  for (size_t at = 0; at < source.size(); ++at) {
    const size_t special = std::min(source.find_first_of("$}\\\r", at), source.size());
    result.appendPart(text, at, special - at);
    at = special;
    if (at == source.size())
      break;
    if (const size_t length = openingLength(source.substr(at))) {
      open.push_back({at, source.substr(at, length), std::exchange(result, {})});
      at += length - 1;
    } else if (source[at] == '}' && !open.empty()) {
      const Span reference = text.substr(open.back().start, at + 1 - open.back().start).origin();
      TracedText value = dereference(open.back().kind, result, reference);
      result = open.back().before.empty() ? std::move(value) : std::move(open.back().before) + value;
      open.pop_back();
    } else if (source[at] == '\\' && withEscapes && at + 1 < source.size()) {
      at += appendEscape(result, text, at);
    } else if (!source.substr(at).starts_with("\r\n")) {
      result.appendPart(text, at, 1);
    }
    if (result.size() > kLargestValue) {
      addGap(fmt::format("an argument grows past {} bytes", kLargestValue));
      return unknown();
    }
  }
  return open.empty() ? result : unknown();
}

TracedText Interpreter::substituted(const Argument &argument) const {
  TracedText text = argument.text;
  for (const auto &parameters : substitutions_) {
    TracedText result;
    size_t copied = 0;
    const std::string_view source = text.str();
    for (size_t at = source.find("${"); at != std::string_view::npos; at = source.find("${", at + 2)) {
      const size_t end = source.find_first_of("$}", at + 2);
      if (end == std::string_view::npos || source[end] != '}')
        continue;
      if (const auto found = parameters->find(source.substr(at + 2, end - at - 2)); found != parameters->end()) {
        result.appendPart(text, copied, at - copied);
        result += found->second;
        copied = end + 1;
      }
      if (result.size() > kLargestValue)
        return unknown();
    }
    result.appendPart(text, copied);
    text = std::move(result);
  }
  return text;
}

void Interpreter::expandInto(Words &words, const Argument &argument) {
  const bool isPlain =
      argument.kind == Argument::Kind::Bracket || argument.text.str().find_first_of("$\\\r") == std::string::npos;
  TracedText value = isPlain                  ? argument.text
                     : substitutions_.empty() ? expand(argument.text, true)
                                              : expand(substituted(argument), true);
  if (!spend(costOf(value)))
    return;
  if (argument.kind == Argument::Kind::Unquoted && (value.empty() || value.str().find(';') != std::string::npos)) {
    Words items = splitList(value);
    spend(items.size() / 8);
    std::ranges::move(items, std::back_inserter(words));
  } else {
    words.push_back(std::move(value));
  }
}

} // namespace culift::cmake
