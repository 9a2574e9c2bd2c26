#include "builds/cmake/generate/usage.h"
#include "builds/cmake/language/interpreter.h"
#include "builds/cmake/toolkit.h"

#include <llvm/Support/SaveAndRestore.h>

namespace culift::cmake {

namespace {

using Result = std::optional<TracedText>;

TracedText fromTruth(bool truth) { return TracedText(truth ? "1" : "0"); }

bool hasItem(Values items, std::string_view wanted) {
  return llvm::any_of(items, [&](const TracedText &item) { return item.str() == wanted; });
}

/// `$<NAME>` gives the value, and `$<NAME:a,b>` whether it is among those.
TracedText valueOrTest(std::string_view value, Values parameters) {
  return parameters.empty() ? TracedText(value) : fromTruth(hasItem(parameters, value));
}

bool areKnown(Values parameters) { return llvm::all_of(parameters, std::mem_fn(&TracedText::isKnown)); }

Result logical(const std::string &name, Values parameters) {
  if (name == "AND" || name == "OR") {
    const bool decisive = name == "OR";
    if (hasItem(parameters, decisive ? "1" : "0"))
      return fromTruth(decisive);
    return areKnown(parameters) ? Result(fromTruth(!decisive)) : std::nullopt;
  }
  if (parameters.empty() || isOpaque(parameters[0]))
    return std::nullopt;
  const std::string &first = parameters[0].str();
  if (name == "BOOL" || name == "NOT")
    return fromTruth(isFalseConstant(first) == (name == "NOT"));
  if (name == "IF" && parameters.size() == 3)
    return parameters[first == "1" ? 1 : 2];
  if (parameters.size() != 2 || !areKnown(parameters))
    return std::nullopt;
  if (name == "STREQUAL" || name == "EQUAL")
    return fromTruth(first == parameters[1].str());
  if (name == "IN_LIST")
    return fromTruth(hasItem(splitList(parameters[1], Empties::Keep), first));
  if (!name.starts_with("VERSION_"))
    return std::nullopt;
  const std::strong_ordering order = compareVersions(first, parameters[1].str());
  return fromTruth(std::is_eq(order) ? name.ends_with("EQUAL")
                                     : name.starts_with(std::is_lt(order) ? "VERSION_LESS" : "VERSION_GREATER"));
}

Result textual(const std::string &name, Values parameters, const Subject &subject) {
  static const llvm::StringMap<std::string_view> characters = {
      {"COMMA", ","}, {"SEMICOLON", ";"}, {"ANGLE-R", ">"}, {"QUOTE", "\""}};
  if (characters.contains(name))
    return TracedText(characters.lookup(name));
  const auto contentIf = [&](bool isKept) { return isKept ? join(parameters, ",") : TracedText(); };
  if (llvm::is_contained({"1", "BUILD_INTERFACE", "BUILD_LOCAL_INTERFACE", "TARGET_NAME", "SHELL_PATH"}, name))
    return contentIf(true);
  if (name == "0" || name == "INSTALL_INTERFACE")
    return TracedText();
  if (name == "LINK_ONLY" || name == "COMPILE_ONLY")
    return contentIf(subject.isLinking == (name == "LINK_ONLY"));
  if (name == "DEVICE_LINK" || name == "HOST_LINK")
    return contentIf(subject.isDeviceLink == (name == "DEVICE_LINK"));
  if ((name == "LINK_LIBRARY" || name == "LINK_GROUP") && !parameters.empty())
    return joinList(parameters.subspan(1));
  if (name == "UPPER_CASE" || name == "LOWER_CASE")
    return name == "UPPER_CASE" ? toUpper(contentIf(true)) : toLower(contentIf(true));
  // Under an unknown condition, flags that cannot matter are left out and not made unknown.
  if (name == std::string(1, TracedText::kUnknown) &&
      llvm::all_of(splitList(contentIf(true)), [](const TracedText &flag) { return isHarmlessFlag(flag.str()); }))
    return TracedText();
  return std::nullopt;
}

} // namespace

TracedText Usage::evaluate(const TracedText &text, const Subject &subject) {
  steps += 1 + text.size() / 64;
  if (steps > kMostSteps)
    return TracedText::unknown();
  size_t at = 0;
  return text.str().find("$<") == std::string::npos ? text : evaluateFrom(text, at, "", subject);
}

TracedText Usage::evaluateFrom(const TracedText &text, size_t &at, std::string_view stops, const Subject &subject) {
  const std::string_view source = text.str();
  TracedText result;
  size_t copied = at;
  while (at < source.size() && stops.find(source[at]) == std::string_view::npos) {
    if (!source.substr(at).starts_with("$<")) {
      ++at;
      continue;
    }
    result.appendPart(text, copied, at - copied);
    result += evaluateExpression(text, at, subject);
    copied = at;
    if (result.size() > kLargestValue)
      result = TracedText::unknown(text.origin());
  }
  result.appendPart(text, copied, at - copied);
  return result;
}

TracedText Usage::evaluateExpression(const TracedText &text, size_t &at, const Subject &subject) {
  const Span cause = text.substr(at, 2).origin();
  if (depth_ == kDeepestNesting || ++steps > kMostSteps) {
    at = text.size();
    return TracedText::unknown(cause);
  }
  const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
  at += 2;
  const std::string name = evaluateFrom(text, at, ":>", subject).str();
  Words parameters;
  while (at < text.size() && text.str()[at] != '>')
    parameters.push_back(evaluateFrom(text, ++at, ",>", subject));
  at = std::min(at + 1, text.size());

  Result result = textual(name, parameters, subject);
  result = result ? result : query(name, parameters, subject);
  result = result ? result : logical(name, parameters);
  result = result ? result : listOperation(name, parameters);
  return result.value_or(TracedText::unknown(cause));
}

Usage::Result Usage::query(const std::string &name, Values parameters, const Subject &subject) {
  const auto compilerOf = [](std::string_view language) { return language == "CUDA" ? "NVIDIA" : "GNU"; };
  if (name == "CONFIG" || name == "CONFIGURATION") {
    for (const TracedText &type : parameters)
      testedBuildTypes.insert(type.str());
    const auto isCurrent = [&](const TracedText &type) {
      return llvm::StringRef(type.str()).equals_insensitive(buildType().str());
    };
    return parameters.empty() ? buildType() : fromTruth(llvm::any_of(parameters, isCurrent));
  }
  if (name == "COMPILE_LANGUAGE" || name == "LINK_LANGUAGE")
    return valueOrTest(subject.language, parameters);
  if ((name == "COMPILE_LANG_AND_ID" || name == "LINK_LANG_AND_ID") && !parameters.empty())
    return fromTruth(parameters[0].str() == subject.language && hasItem(parameters, compilerOf(subject.language)));
  if (name == "PLATFORM_ID")
    return valueOrTest("Linux", parameters);
  if (name.ends_with("_COMPILER_ID"))
    return valueOrTest(compilerOf(name.substr(0, name.find('_'))), parameters);
  if (name == "CUDA_COMPILER_VERSION" && parameters.empty())
    return TracedText(toolkit().str() + ".88");
  if (name == "GENEX_EVAL" || name == "TARGET_GENEX_EVAL")
    return parameters.empty() ? TracedText() : evaluate(parameters.back(), subject);
  return name.starts_with("TARGET_") && !parameters.empty() ? targetQuery(name, parameters, subject) : std::nullopt;
}

Usage::Result Usage::targetQuery(const std::string &name, Values parameters, const Subject &subject) {
  const bool isOwn = name == "TARGET_PROPERTY" && parameters.size() == 1;
  const Target *target = isOwn ? subject.target : project_.findTarget(parameters[0].str());
  if (name == "TARGET_EXISTS" || name == "TARGET_NAME_IF_EXISTS") {
    llvm::StringRef member = parameters[0].str();
    const bool exists = target || (member.consume_front("CUDA::") && toolkitHasLibrary(toolkit(), member) == true);
    return name == "TARGET_EXISTS" ? fromTruth(exists) : exists ? parameters[0] : TracedText();
  }
  if (!target)
    return name == "TARGET_PROPERTY" && parameters.back().str().ends_with("_DIRECTORIES") ? Result(TracedText())
                                                                                          : std::nullopt;

  if (name == "TARGET_OBJECTS")
    return TracedText(std::string(kObjectsOf) + target->name);
  if (name == "TARGET_FILE" || name == "TARGET_LINKER_FILE")
    return outputOf(*target);
  return name == "TARGET_PROPERTY" ? targetProperty(*target, parameters.back().str(), subject) : std::nullopt;
}

Usage::Result Usage::targetProperty(const Target &target, const std::string &property, const Subject &subject) {
  if (llvm::is_contained({"INCLUDE_DIRECTORIES", "COMPILE_DEFINITIONS", "COMPILE_OPTIONS"}, property))
    return joinList(collect(property, {&target, subject.language}));
  return evaluate(target.properties[property], subject);
}

Usage::Result Usage::listOperation(const std::string &name, Values parameters) {
  if (parameters.empty())
    return std::nullopt;
  if (name == "REMOVE_DUPLICATES")
    return parameters[0];
  if (name == "JOIN" && parameters.size() >= 2) {
    const Words items = splitList(parameters[0]);
    const std::string glue = join(parameters.subspan(1), ",").str();
    return items.size() * glue.size() > kLargestValue ? Result() : join(items, glue);
  }
  if (name == "FILTER" && parameters.size() == 3) {
    Words items = splitList(parameters[0]);
    const Pattern &pattern = workspace_.pattern(parameters[2].str());
    std::erase_if(items, [&](const TracedText &item) {
      return item.isKnown() && pattern.find(item).has_value() != (parameters[1].str() == "INCLUDE");
    });
    return joinList(items);
  }
  if (name != "LIST" || parameters.size() < 4 || parameters[0].str() != "TRANSFORM")
    return std::nullopt;
  const std::string &action = parameters[parameters.size() - 2].str();
  Words items = splitList(join(parameters.subspan(1, parameters.size() - 3), ","));
  if ((action != "PREPEND" && action != "APPEND") || items.size() * parameters.back().size() > kLargestValue)
    return std::nullopt;
  for (TracedText &item : items)
    item = action == "PREPEND" ? parameters.back() + item : item + parameters.back();
  return joinList(items);
}

} // namespace culift::cmake
