// Commands that would run a program or a compiler. Nothing is run: the answer is worked out, or is unknown.

#include "builds/cmake/commands/commands.h"
#include "builds/cmake/toolkit.h"
#include "builds/shell/query.h"

namespace culift::cmake {

namespace {

void storeAnswer(Interpreter &cmake, const ShellAnswer &answer, const TracedText &output, const TracedText &status) {
  if (!output.empty())
    cmake.set(output.str(), answer.output.isKnown() ? answer.output : cmake.unknown());
  if (!status.empty())
    cmake.set(status.str(), answer.status ? TracedText(std::to_string(*answer.status)) : cmake.unknown());
}

void executeProcess(Interpreter &cmake, Values arguments) {
  const std::initializer_list<std::string_view> names = {"COMMAND",
                                                         "WORKING_DIRECTORY",
                                                         "TIMEOUT",
                                                         "RESULT_VARIABLE",
                                                         "RESULTS_VARIABLE",
                                                         "OUTPUT_VARIABLE",
                                                         "ERROR_VARIABLE",
                                                         "INPUT_FILE",
                                                         "OUTPUT_FILE",
                                                         "ERROR_FILE",
                                                         "OUTPUT_QUIET",
                                                         "ERROR_QUIET",
                                                         "COMMAND_ECHO",
                                                         "ENCODING",
                                                         "OUTPUT_STRIP_TRAILING_WHITESPACE",
                                                         "ERROR_STRIP_TRAILING_WHITESPACE",
                                                         "COMMAND_ERROR_IS_FATAL"};
  std::vector<Words> pipeline;
  bool isInCommand = false;
  for (const TracedText &argument : arguments) {
    if (!llvm::is_contained(names, argument.str())) {
      if (isInCommand)
        pipeline.back().push_back(argument);
      continue;
    }
    isInCommand = argument.str() == "COMMAND";
    if (isInCommand)
      pipeline.emplace_back();
  }
  const Keywords keywords(arguments, names);
  const Path directory = cmake.sourcePath(keywords.first("WORKING_DIRECTORY"));
  ShellAnswer answer{cmake.unknown(), std::nullopt};
  if (!pipeline.empty() && llvm::none_of(pipeline, std::mem_fn(&Words::empty)) && !directory.empty() && cmake.spend(50))
    answer = answerPipeline(cmake.context(), directory, pipeline);
  if (keywords.has("OUTPUT_STRIP_TRAILING_WHITESPACE"))
    answer.output = answer.output.substr(0, answer.output.str().find_last_not_of(kBlanks) + 1);
  storeAnswer(cmake, {answer.status == 0 ? TracedText() : cmake.unknown(), answer.status},
              keywords.first("ERROR_VARIABLE"), keywords.first("RESULTS_VARIABLE"));
  storeAnswer(cmake, answer, keywords.first("OUTPUT_VARIABLE"), keywords.first("RESULT_VARIABLE"));
}

void execProgram(Interpreter &cmake, Values arguments) {
  const Keywords keywords(arguments.subspan(1), {"ARGS", "OUTPUT_VARIABLE", "RETURN_VALUE"});
  if (!cmake.spend(50))
    return;
  ShellAnswer answer =
      answerScript(cmake.context(), cmake.directory().source, arguments[0] + TracedText(" ") + join(keywords["ARGS"]));
  answer.output = trim(answer.output);
  storeAnswer(cmake, answer, keywords.first("OUTPUT_VARIABLE"), keywords.first("RETURN_VALUE"));
}

void tryToBuild(Interpreter &cmake, Values arguments) {
  cmake.setUnknown(arguments[0].str());
  if (cmake.builtinName() == "try_run")
    cmake.setUnknown(arguments[1].str());
  for (size_t index = 1; index + 1 < arguments.size(); ++index)
    if (arguments[index].str().ends_with("_VARIABLE"))
      cmake.setUnknown(arguments[index + 1].str());
}

/// For a check whose result is its last argument.
void checkUnknown(Interpreter &cmake, Values arguments) { cmake.cache(arguments.back().str(), cmake.unknown()); }

/// For one whose result is the argument at that index.
template <size_t index>
void checkUnknownAt(Interpreter &cmake, Values arguments) {
  checkUnknown(cmake, arguments.first(index + 1));
}

void checkFlag(Interpreter &cmake, Values arguments) {
  const TracedText &flag = arguments[arguments.size() - 2];
  Truth isAccepted = buildsArchitectures(cmake.context().settings.to, flag);
  if (!isAccepted && (isHarmlessFlag(flag.str()) || flag.str().starts_with("-std=")))
    isAccepted = true;
  cmake.cache(arguments.back().str(), isAccepted ? TracedText(*isAccepted ? "1" : "") : cmake.unknown());
}

void hostInformation(Interpreter &cmake, Values arguments) { cmake.setUnknown(arguments[1].str()); }

} // namespace

Builtins probeCommands() {
  return {{"execute_process", 2, executeProcess},
          {"exec_program", 1, execProgram},
          {"try_compile", 2, tryToBuild},
          {"try_run", 2, tryToBuild},
          {"check_c_compiler_flag", 2, checkFlag},
          {"check_cxx_compiler_flag", 2, checkFlag},
          {"check_cuda_compiler_flag", 2, checkFlag},
          {"check_compiler_flag", 3, checkFlag},
          {"check_linker_flag", 3, checkUnknown},
          {"check_include_file", 2, checkUnknownAt<1>},
          {"check_include_files", 2, checkUnknownAt<1>},
          {"check_include_file_cxx", 2, checkUnknownAt<1>},
          {"check_c_source_compiles", 2, checkUnknownAt<1>},
          {"check_cxx_source_compiles", 2, checkUnknownAt<1>},
          {"check_source_compiles", 3, checkUnknownAt<2>},
          {"check_c_source_runs", 2, checkUnknown},
          {"check_cxx_source_runs", 2, checkUnknown},
          {"check_function_exists", 2, checkUnknown},
          {"check_library_exists", 4, checkUnknown},
          {"check_symbol_exists", 3, checkUnknown},
          {"check_cxx_symbol_exists", 3, checkUnknown},
          {"cuda_detect_installed_gpus", 1, checkUnknown},
          {"cmake_host_system_information", 2, hostInformation}};
}

} // namespace culift::cmake
