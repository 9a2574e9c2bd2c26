#pragma once

#include "builds/cmake/language/workspace.h"
#include "builds/cmake/project.h"

namespace culift::cmake {

/// `$<TARGET_OBJECTS:name>` gives this and the name, for whoever reads the sources to work out.
constexpr std::string_view kObjectsOf = "objects:";

/// What a generator expression is evaluated for.
struct Subject {
  const Target *target = nullptr;
  std::string_view language;
  bool isLinking = false;
  bool isDeviceLink = false;
};

/// Answers questions about a configured project: generator expressions, and what targets pass on to their users.
class Usage {
public:
  Usage(Workspace &workspace, const Project &project) : workspace_(workspace), project_(project) {}

  TracedText evaluate(const TracedText &text, const Subject &subject);
  Words evaluateList(const TracedText &text, const Subject &subject) { return splitList(evaluate(text, subject)); }

  /// The target's own value of a list property, and then what the targets that it links give under INTERFACE_.
  Words collect(const std::string &property, const Subject &subject);
  /// Everything that the target links, directly or not, once each. A linker also needs the private dependencies of
  /// static libraries.
  const Words &linkedItems(const Subject &subject);

  /// The file that a target makes or imports.
  TracedText outputOf(const Target &target);
  const TracedText &buildType() const { return project_.directories.front().variables["CMAKE_BUILD_TYPE"]; }
  const Project &project() const { return project_; }
  const Files &files() const { return workspace_.context().files; }
  Version toolkit() const { return workspace_.context().settings.to; }

  /// The build types that an expression has asked about.
  std::set<std::string> testedBuildTypes;
  /// Grows with the work done. Past the limit of a configuration, expressions are unknown.
  size_t steps = 0;

private:
  using Result = std::optional<TracedText>;

  TracedText evaluateFrom(const TracedText &text, size_t &at, std::string_view stops, const Subject &subject);
  TracedText evaluateExpression(const TracedText &text, size_t &at, const Subject &subject);
  Result query(const std::string &name, Values parameters, const Subject &subject);
  Result targetQuery(const std::string &name, Values parameters, const Subject &subject);
  Result targetProperty(const Target &target, const std::string &property, const Subject &subject);
  Result listOperation(const std::string &name, Values parameters);

  Workspace &workspace_;
  const Project &project_;
  std::map<std::tuple<const Target *, bool, std::string_view>, Words> linkedItems_;
  unsigned depth_ = 0;
};

} // namespace culift::cmake
