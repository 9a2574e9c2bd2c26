#include "builds/cmake/commands/commands.h"

namespace culift::cmake {

namespace {

/// By the names of both get_filename_component and cmake_path.
std::optional<TracedText> partOf(const TracedText &path, std::string_view part) {
  const size_t slash = path.str().rfind('/');
  TracedText name = path.substr(slash + 1);
  if (part == "DIRECTORY" || part == "PATH" || part == "PARENT_PATH") {
    if (!name.isKnown())
      return slash == std::string::npos ? name : path;
    return path.substr(0, slash == std::string::npos ? 0 : std::max<size_t>(slash, 1));
  }
  if (part == "NAME" || part == "FILENAME" || !name.isKnown())
    return name;
  const size_t dot = part == "NAME_WLE" || part == "LAST_EXT" ? name.str().rfind('.') : name.str().find('.');
  if (part == "NAME_WE" || part == "NAME_WLE" || part == "STEM")
    return name.substr(0, dot);
  if (part == "EXT" || part == "LAST_EXT" || part == "EXTENSION")
    return name.substr(dot);
  return std::nullopt;
}

TracedText absolute(Interpreter &cmake, const TracedText &path, const TracedText &base) {
  const Path folder = cmake.sourcePath(base);
  if (!path.isKnown() || folder.empty())
    return path.isKnown() ? cmake.unknown() : path;
  const std::string &whole = (folder / path.str()).str();
  // Keep the origin of what the user wrote, where it is still there.
  if (whole.ends_with(path.str()))
    return TracedText(std::string_view(whole).substr(0, whole.size() - path.size())) + path;
  return TracedText(whole, path.origin());
}

void getFilenameComponent(Interpreter &cmake, Values arguments) {
  const std::string &mode = arguments[2].str();
  cmake.set(arguments[0].str(), mode == "ABSOLUTE" || mode == "REALPATH"
                                    ? absolute(cmake, arguments[1], Keywords(arguments, {"BASE_DIR"}).first("BASE_DIR"))
                                    : partOf(arguments[1], mode).value_or(cmake.unknown()));
}

void cmakePath(Interpreter &cmake, Values arguments) {
  const std::string &operation = arguments[0].str();
  const Keywords keywords(arguments.subspan(2), {"OUTPUT_VARIABLE", "BASE_DIRECTORY", "NORMALIZE", "LAST_ONLY"});
  TracedText path = cmake.get(arguments[1].str());
  const std::string output = (keywords.has("OUTPUT_VARIABLE") ? keywords.first("OUTPUT_VARIABLE") : arguments[1]).str();
  if (operation == "GET" && arguments.size() > 3) {
    std::string part = arguments[2].str();
    if (keywords.has("LAST_ONLY"))
      part = part == "STEM" ? "NAME_WLE" : "LAST_EXT";
    cmake.set(arguments.back().str(), partOf(path, part).value_or(cmake.unknown()));
  } else if (operation == "SET") {
    cmake.set(output, arguments.back());
  } else if (operation == "APPEND") {
    for (const TracedText &more : keywords.leading())
      path = more.str().starts_with('/') || path.empty() ? more
             : path.str().ends_with('/')                 ? path + more
                                                         : path + TracedText("/") + more;
    cmake.set(output, path);
  } else if (operation == "ABSOLUTE_PATH" || operation == "NORMAL_PATH") {
    const bool staysRelative = operation == "NORMAL_PATH" && !path.str().starts_with('/');
    cmake.set(output, staysRelative ? path : absolute(cmake, path, keywords.first("BASE_DIRECTORY")));
  } else {
    const bool isQuery = operation.starts_with("IS_") || operation.starts_with("HAS_") || operation == "COMPARE";
    cmake.setUnknown(isQuery ? arguments.back().str() : output);
  }
}

} // namespace

Builtins pathCommands() { return {{"get_filename_component", 3, getFilenameComponent}, {"cmake_path", 2, cmakePath}}; }

} // namespace culift::cmake
