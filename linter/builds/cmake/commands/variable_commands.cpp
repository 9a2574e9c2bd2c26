#include "builds/cmake/commands/commands.h"

#include <fmt/format.h>

namespace culift::cmake {

namespace {

void setCached(Interpreter &cmake, const std::string &name, TracedText value, std::string_view type, bool force) {
  force = force || type == "INTERNAL";
  if (force)
    cmake.offered.erase(name);
  else
    cmake.offered[name] = type == "BOOL";
  if (!force && cmake.cached(name))
    return;
  cmake.cache(name, std::move(value));
  if (!cmake.policies["CMP0126"].isNew && cmake.variables.valueIn(cmake.variables.current(), name))
    cmake.unset(name);
}

void set(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  Values values = arguments.subspan(1);
  if (const std::optional<std::string> variable = environmentName(name))
    return cmake.variables.assign(Variables::kEnvironment, *variable,
                                  values.empty() ? std::nullopt : Variables::Value(values[0]));
  if (values.empty())
    return cmake.unset(name);
  if (values.back().str() == "PARENT_SCOPE") {
    values = values.first(values.size() - 1);
    return cmake.setInParent(name, values.empty() ? std::nullopt : Variables::Value(joinList(values)));
  }
  const bool force = values.size() > 3 && values.back().str() == "FORCE";
  const size_t tail = force ? 4 : 3;
  if (values.size() >= tail && values[values.size() - tail].str() == "CACHE")
    return setCached(cmake, name, joinList(values.first(values.size() - tail)), values[values.size() - tail + 1].str(),
                     force);
  cmake.set(name, joinList(values));
}

void unset(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  if (const std::optional<std::string> variable = environmentName(name))
    cmake.variables.assign(Variables::kEnvironment, *variable, std::nullopt);
  else if (arguments.back().str() == "CACHE")
    cmake.variables.assign(Variables::kCache, name, std::nullopt);
  else if (arguments.back().str() == "PARENT_SCOPE")
    cmake.setInParent(name, std::nullopt);
  else
    cmake.unset(name);
}

void option(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  if (cmake.policies["CMP0077"].isNew && cmake.variables.valueIn(cmake.variables.current(), name))
    return;
  TracedText value = arguments.size() > 2 ? arguments[2] : TracedText();
  if (value.isKnown() && value.str() != "ON" && value.str() != "OFF")
    value = TracedText(isTrueConstant(value.str()) ? "ON" : "OFF", value.origin());
  setCached(cmake, name, std::move(value), "BOOL", false);
}

void dependentOption(Interpreter &cmake, Values arguments) {
  TracedText code("if(1");
  for (const TracedText &condition : splitList(arguments[3]))
    code += TracedText(" AND (") + condition + TracedText(")");
  code += fmt::format(")\noption({0} \"\" \"{1}\")\nelse()\nset({0} \"{2}\")\nendif()", arguments[0].str(),
                      arguments[2].str(), arguments[4].str());
  cmake.runCode(code);
}

/// The arguments of the function being run, each whole even if it holds a list.
Words functionArguments(Interpreter &cmake, const TracedText &first) {
  Words arguments;
  const int64_t count = integerOf(cmake.get("ARGC").str()).value_or(0);
  for (int64_t index = integerOf(first.str()).value_or(count); index < count && cmake.spend(1); ++index)
    arguments.push_back(replaceAll(cmake.get(fmt::format("ARGV{}", index)), ";", TracedText("\\;")));
  return arguments;
}

void parseArguments(Interpreter &cmake, Values arguments) {
  const bool fromFunction = arguments[0].str() == "PARSE_ARGV";
  if (fromFunction && arguments.size() < 6)
    return;
  const Values declared = arguments.subspan(fromFunction ? 2 : 0, 4);
  const Words given = fromFunction ? functionArguments(cmake, arguments[1]) : splitList(joinList(arguments.subspan(4)));
  const std::string prefix = declared[0].str() + "_";
  enum Arity { None = 1, One, Many };
  std::map<std::string, Arity> arities;
  for (const Arity arity : {Many, One, None})
    for (const TracedText &keyword : splitList(declared[arity]))
      arities[keyword.str()] = arity;

  const std::string unparsed = "UNPARSED_ARGUMENTS";
  std::map<std::string, Words> values;
  std::string current = unparsed;
  for (const TracedText &argument : given) {
    if (const auto keyword = arities.find(argument.str()); keyword != arities.end()) {
      values[keyword->first];
      current = keyword->second == None ? unparsed : keyword->first;
    } else if (current != unparsed && arities[current] == One) {
      values[std::exchange(current, unparsed)] = {replaceAll(argument, "\\;", TracedText(";"))};
    } else {
      values[current].push_back(argument);
    }
  }
  arities[unparsed] = Many;
  cmake.unset(prefix + "KEYWORDS_MISSING_VALUES");
  for (const auto &[keyword, arity] : arities) {
    const auto found = values.find(keyword);
    if (arity == None)
      cmake.set(prefix + keyword, found != values.end() ? "TRUE" : "FALSE");
    else if (found != values.end() && !found->second.empty())
      cmake.set(prefix + keyword, joinList(found->second));
    else
      cmake.unset(prefix + keyword);
    if (arity != None && found != values.end() && found->second.empty())
      cmake.append(prefix + "KEYWORDS_MISSING_VALUES", ";", TracedText(keyword));
  }
}

void separateArguments(Interpreter &cmake, Values arguments) {
  const std::string &name = arguments[0].str();
  if (arguments.size() == 1)
    cmake.set(name, replaceAll(cmake.get(name), " ", TracedText(";")));
  else
    cmake.set(name, joinList(arguments.size() > 2 ? splitShellWords(arguments.back()) : Words()));
}

void returnFromScope(Interpreter &cmake, Values arguments) {
  const Keywords keywords(arguments, {"PROPAGATE"});
  for (const TracedText &name : keywords["PROPAGATE"])
    cmake.setInParent(name.str(), cmake.get(name.str()));
  cmake.leave();
}

void language(Interpreter &cmake, Values arguments) {
  if (arguments[0].str() == "CALL" && toLower(arguments[1]).str().find("cmake_language") == std::string::npos)
    cmake.call(toLower(arguments[1]).str(), arguments.subspan(2));
  else if (arguments[0].str() == "EVAL")
    cmake.runCode(join(arguments.subspan(2)));
}

void message(Interpreter &cmake, Values arguments) {
  if (arguments[0].str() == "FATAL_ERROR" || arguments[0].str() == "SEND_ERROR")
    cmake.refuse();
}

} // namespace

Builtins variableCommands() {
  return {{"set", 1, set},
          {"unset", 1, unset},
          {"option", 1, option},
          {"cmake_dependent_option", 5, dependentOption},
          {"cmake_parse_arguments", 4, parseArguments},
          {"separate_arguments", 1, separateArguments},
          {"return", 0, returnFromScope},
          {"cmake_language", 2, language},
          {"message", 1, message}};
}

} // namespace culift::cmake
