#include "builds/cmake/commands/commands.h"

#include "builds/cmake/generate/sources.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace culift::cmake {

namespace {

/// Commands that have no bearing on how sources are compiled or linked.
constexpr std::string_view kIgnored =
    "add_dependencies add_feature_info add_test cmake_print_properties cmake_print_variables cmake_pop_check_state "
    "cmake_push_check_state cmake_reset_check_state configure_package_config_file define_property doxygen_add_docs "
    "enable_testing export externalproject_add feature_summary fetchcontent_declare generate_export_header "
    "gtest_add_tests gtest_discover_tests include_regular_expression install mark_as_advanced "
    "set_package_properties set_tests_properties source_group target_precompile_headers variable_watch "
    "write_basic_package_version_file cuda_build_clean_target";

/// A package's wrapper around add_library or add_executable, as ROS and BLT have, gives its target the project's flags.
void declareWrappedTarget(Interpreter &cmake, std::string_view command, Values arguments) {
  const Keywords keywords(arguments, {"NAME"});
  Words declared{keywords.has("NAME") ? keywords.first("NAME") : arguments[0]};
  llvm::copy_if(arguments, std::back_inserter(declared), [](const TracedText &each) {
    return !languageOfExtension(llvm::sys::path::extension(each.str())).empty();
  });
  if (Target *target = declareTarget(cmake, declared, command.ends_with("executable"))) {
    target->hasUnknownFlags = true;
    if (keywords.has("NAME"))
      target->nameArgument = declared[0].origin();
  }
}

} // namespace

const Builtin *findCommand(std::string_view name) {
  static const llvm::StringMap<Builtin> all = [] {
    llvm::StringMap<Builtin> byName;
    for (const auto group :
         {variableCommands, mathCommands, listCommands, stringCommands, pathCommands, fileCommands, projectCommands,
          packageCommands, probeCommands, targetCommands, propertyCommands, findCudaCommands})
      for (const Builtin &builtin : group())
        byName[builtin.name] = builtin;
    for (const llvm::StringRef ignored : llvm::split(kIgnored, ' '))
      byName[ignored] = {ignored, 0, [](Interpreter &, Values) {}};
    return byName;
  }();
  const auto found = all.find(name);
  return found == all.end() ? nullptr : &found->second;
}

void runForeignCommand(Interpreter &cmake, std::string_view name, Values arguments) {
  if (!arguments.empty() && (name.ends_with("add_library") || name.ends_with("add_executable")) &&
      !namesOtherVendor(name) && !mentionsGpu(name))
    return declareWrappedTarget(cmake, name, arguments);
  const bool isAboutGpus = mentionsGpu(name);
  if (isAboutGpus)
    cmake.addGap(fmt::format("{}() is not defined in the project, so what it does to the build is unknown", name),
                 kForeignCode);
  // Such commands choose the architectures for the whole project.
  if (name.find("architectures") != std::string_view::npos)
    cmake.set("CMAKE_CUDA_ARCHITECTURES", TracedText::unknown());
  for (const TracedText &argument : arguments) {
    if (Target *target = cmake.project.findTarget(argument.str()))
      target->hasUnknownFlags = true;
    else if (isName(argument.str()) && isAboutGpus && cmake.find(argument.str()))
      cmake.set(argument.str(), TracedText::unknown());
    else if (isName(argument.str()))
      cmake.possiblySet.insert(argument.str());
  }
}

} // namespace culift::cmake
