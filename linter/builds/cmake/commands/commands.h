#pragma once

#include "builds/cmake/language/interpreter.h"

namespace culift::cmake {

struct Builtin {
  std::string_view name;
  /// A call with fewer is ignored, so `run` may rely on them.
  size_t fewestArguments = 0;
  void (*run)(Interpreter &, Values) = nullptr;
};
using Builtins = std::vector<Builtin>;

/// By its name in lower case.
const Builtin *findCommand(std::string_view name);
/// Stands in for a command of a package or module that is not in the project.
void runForeignCommand(Interpreter &cmake, std::string_view name, Values arguments);

Builtins variableCommands();
Builtins mathCommands();
Builtins listCommands();
Builtins stringCommands();
Builtins pathCommands();
Builtins fileCommands();
Builtins projectCommands();
Builtins packageCommands();
Builtins probeCommands();
Builtins targetCommands();
Builtins propertyCommands();
Builtins findCudaCommands();

/// `@NAME@` replaced, and `${NAME}` too unless `atOnly`, as by configure_file.
TracedText configured(Interpreter &cmake, const TracedText &text, bool atOnly);
/// The project's own NAME.cmake on CMAKE_MODULE_PATH, or an empty path.
Path findModule(Interpreter &cmake, std::string_view name);
/// Does what one of CMake's Find modules would, with the package taken to be installed.
void loadPackage(Interpreter &cmake, const std::string &name);
/// Declares a target from the arguments of add_executable or add_library. Null if the name is taken.
Target *declareTarget(Interpreter &cmake, Values arguments, bool isExecutable);

/// These change a property as the command being run would, if it is sure to be run. Otherwise the value is unknown.
void setProperty(Interpreter &cmake, Properties &owner, const std::string &name, const TracedText &value);
void appendProperty(Interpreter &cmake, Properties &owner, const std::string &name, Values items, bool before = false);

} // namespace culift::cmake
