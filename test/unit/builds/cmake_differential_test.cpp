// The evaluator against the real cmake, on fixed and on seeded random inputs.

#include "builds/cmake/language/interpreter.h"
#include "builds/cmake/read_cmake.h"
#include "model/cmake_facts.h"
#include "test/unit/builds/read_project.h"

#include <random>

#include <fmt/format.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Program.h>

namespace culift {
namespace {

class Chooser {
public:
  explicit Chooser(unsigned seed) : random_(seed) {}
  size_t below(size_t limit) { return random_() % limit; }
  std::string among(std::initializer_list<std::string> choices) { return choices.begin()[below(choices.size())]; }

private:
  std::mt19937 random_;
};

bool isInstalled(llvm::StringRef program) { return static_cast<bool>(llvm::sys::findProgramByName(program)); }

testing::AssertionResult runCMake(const ScratchProject &folder, std::vector<llvm::StringRef> arguments) {
  const std::string program = *llvm::sys::findProgramByName("cmake");
  const Path log = folder / "cmake.log";
  arguments.insert(arguments.begin(), program);
  if (llvm::sys::ExecuteAndWait(program, arguments, std::nullopt, {std::nullopt, "", log.str()}) == 0)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << Files().text(log);
}

/// The script prints with show(NAME...), and both must print the same.
void expectSameOutput(const std::string &code) {
  const std::string script = R"(cmake_minimum_required(VERSION 3.20)
function(show)
  foreach(shown IN LISTS ARGN)
    file(APPEND ${CMAKE_CURRENT_LIST_DIR}/output "${shown}=<${${shown}}>\n")
  endforeach()
endfunction()
)" + code;
  const ReadProject project([](const BuildContext &) { return Reading(); }, {{"script.cmake", script}});
  const BuildContext context = project.context();
  cmake::Workspace workspace(context);
  const Configuration configuration;
  cmake::Interpreter ours(workspace, configuration);
  ours.configure(project.folder() / "script.cmake");
  ASSERT_TRUE(runCMake(project.folder(), {"-P", (project.folder() / "script.cmake").str()})) << script;
  EXPECT_EQ(ours.written[project.folder() / "output"].str(), project.folder().tree().at("output")) << script;
}

/// Writes scripts that are valid whatever the variables a, b and c hold.
class ScriptWriter : Chooser {
public:
  using Chooser::Chooser;

  std::string block(int depth, size_t length) {
    std::string code;
    for (size_t line = 0; line < length; ++line) {
      code += depth > 0 && below(4) == 0 ? compound(depth - 1) : command();
      code += "\nshow(a b c)\n";
    }
    return code;
  }

private:
  /// Fills in a template: V is a variable, Q one argument, W any number of them, and C a condition.
  std::string fill(std::string_view pattern) {
    std::string text;
    for (size_t at = 0; at < pattern.size(); ++at)
      text += pattern[at] != '%' ? std::string(1, pattern[at]) : hole(pattern[++at]);
    return text;
  }

  std::string hole(char kind) {
    if (kind == 'V')
      return among({"a", "b", "c"});
    if (kind == 'Q')
      return fill(among(
          {"52", "6.1", "sm_80", "OFF", "\"\"", "\"${%V}\"", "\"x;y\"", "\"-O2 -g\"", "[[${a}]]", "\"${%V}-real\""}));
    if (kind == 'W')
      return fill(among({"%Q", "%Q %Q", "${%V}", "${%V} %Q", "p;q", "pre${%V}"}));
    return fill(
        among({"%V", "NOT %V", "DEFINED %V", "%V STREQUAL %Q", "%V VERSION_LESS %Q", "%V GREATER %Q", "%Q IN_LIST %V",
               "%V MATCHES \"^(sm_)?[0-9]+$\"", "(%C) AND %V", "%V OR %V AND %V", "%V OR %V AND %V OR NOT %V", "%Q"}));
  }

  std::string command() {
    return fill(among({"set(%V %W)",
                       "set(%V %W %W)",
                       "unset(%V)",
                       "list(APPEND %V %W)",
                       "list(PREPEND %V %Q)",
                       "list(REMOVE_ITEM %V %Q)",
                       "list(REMOVE_DUPLICATES %V)",
                       "list(REVERSE %V)",
                       "list(SORT %V)",
                       "list(LENGTH %V %V)",
                       "list(FIND %V %Q %V)",
                       "list(JOIN %V + %V)",
                       "list(POP_BACK %V)",
                       "list(FILTER %V EXCLUDE REGEX \"^[5-7]\")",
                       "list(TRANSFORM %V APPEND -x)",
                       "string(APPEND %V %W)",
                       "string(REPLACE . \"\" %V %Q)",
                       "string(TOUPPER %Q %V)",
                       "string(LENGTH %Q %V)",
                       "string(CONCAT %V %W)",
                       "string(REGEX MATCHALL \"[0-9]+\" %V %Q)",
                       "string(REGEX REPLACE \"([0-9])\\\\.([0-9])\" \"\\\\2\\\\1\" %V %Q)",
                       "string(FIND %Q _ %V)",
                       "separate_arguments(%V)",
                       "get_filename_component(%V %Q NAME_WE)"}));
  }

  std::string compound(int depth) {
    const std::string body = block(depth, 2);
    const std::string name = fmt::format("callee{}", names_++);
    switch (below(4)) {
    case 0:
      return fill("if(%C)\n") + body + fill("elseif(%C)\n") + command() + "\nelse()\n" + command() + "\nendif()";
    case 1:
      return fill(among({"foreach(i one 2 %Q)", "foreach(i RANGE 1 5 2)"}) + "\nset(%V ${i})\n") + body +
             fill("if(%C)\n" + among({"break()", "continue()"}) + "\nendif()\nendforeach()");
    case 2:
      return "function(" + name + " a)\n" + body +
             fill("set(%V ${ARGC} ${ARGN} PARENT_SCOPE)\nshow(a b c)\nendfunction()\n" + name + "(%Q %W)");
    default:
      return "macro(" + name + " m)\n" + body +
             fill("set(%V \"${m}\" ${ARGN})\nendmacro()\n" + name + "(52 6.1 \"x;y\")");
    }
  }

  unsigned names_ = 0;
};

class CMakeDifferential : public testing::Test {
  void SetUp() override {
    if (!isInstalled("cmake"))
      GTEST_SKIP() << "needs cmake";
  }
};

TEST_F(CMakeDifferential, RandomScripts) {
  for (unsigned seed = 1; seed <= 60 && !HasFailure(); ++seed)
    expectSameOutput(ScriptWriter(seed).block(2, 20));
}

TEST_F(CMakeDifferential, SyntaxAndExpansion) {
  expectSameOutput(R"script(
set(a -Dx="b c" $(MAKE) "tab\there" semi\;colon #[[ comment ]] [=[]] ${raw}]=] "two \
lines" (nested) [x;y])
list(LENGTH a n)
set(name a)
set(b "${${name}}$ENV{CULIFT_UNSET}")
set(ENV{CULIFT_SET} 1)
set(c $ENV{CULIFT_SET} CACHE STRING "")
set(c shadow)
set(d "$CACHE{c} @name@")
string(CONFIGURE "${d}" e @ONLY)
macro(outer x)
  function(inner)
    set(f ${x} PARENT_SCOPE)
  endfunction()
endmacro()
outer(captured)
cmake_language(CALL inner)
cmake_language(EVAL CODE "set(g ${n})")
show(a n b c d e f g))script");
}

TEST_F(CMakeDifferential, ArgumentsNumbersAndPaths) {
  expectSameOutput(R"script(
function(parse)
  cmake_parse_arguments(x "FAST;SLOW" "ONE;NONE" "MANY" ${ARGN})
  cmake_parse_arguments(PARSE_ARGV 1 y "FAST" "ONE" "MANY")
  show(x_FAST x_SLOW x_ONE x_NONE x_MANY x_UNPARSED_ARGUMENTS x_KEYWORDS_MISSING_VALUES y_ONE y_MANY y_UNPARSED_ARGUMENTS)
endfunction()
parse(stray ONE "1;2" FAST MANY a "b;c" NONE)
math(EXPR a "(13 * 1000 + 2 * 10) / 7 % 100 - -3 << 2 | 0x11")
math(EXPR b "255" OUTPUT_FORMAT HEXADECIMAL)
set(l 100 9 80 75)
list(SORT l COMPARE NATURAL ORDER DESCENDING)
list(GET l 0 -1 c)
list(SUBLIST l 1 2 d)
list(INSERT l 1 x)
list(REMOVE_AT l -2)
list(TRANSFORM l REPLACE "^([0-9]+)$" "sm_\\1" OUTPUT_VARIABLE e)
foreach(p q IN ZIP_LISTS c l)
  string(APPEND f "${p}:${q} ")
endforeach()
while(b LESS 258)
  math(EXPR b "${b} + 1")
endwhile()
show(a b c d e f l)
get_filename_component(a /x/y/k.tar.gz DIRECTORY)
get_filename_component(b /x/y/k.tar.gz EXT)
get_filename_component(c ../z ABSOLUTE BASE_DIR /x/y)
set(p /x/k.cu.o)
cmake_path(GET p STEM LAST_ONLY d)
file(RELATIVE_PATH e /x/y /x/z/k.cu)
separate_arguments(f UNIX_COMMAND "-a 'b c' \"d\"")
string(SUBSTRING "compute_86" 8 -1 g)
if("12.4" MATCHES "^([0-9]+)\\.([0-9]+)(|x){?$")
  show(CMAKE_MATCH_1 CMAKE_MATCH_2)
endif()
show(a b c d e f g))script");
}

/// A project of many targets with random kinds, links, properties and usage requirements.
Tree randomProject(unsigned seed, bool withCuda) {
  Chooser choose(seed);
  std::string code =
      fmt::format("cmake_minimum_required(VERSION 3.22)\nset(CMAKE_CUDA_ARCHITECTURES 80)\nproject(p CXX {})\n"
                  "add_compile_definitions(EVERYWHERE)\n",
                  withCuda ? "CUDA" : "");
  Tree tree;
  std::vector<std::string> libraries;
  for (unsigned index = 0; index < 80; ++index) {
    const std::string name = fmt::format("t{}", index);
    const std::string kind = choose.among({"STATIC", "STATIC", "SHARED", "OBJECT", ""});
    const std::string source = name + (withCuda ? choose.among({".cu", ".cu", ".cpp"}) : ".cpp");
    const auto scope = [&] { return choose.among({"PRIVATE", "PUBLIC", "INTERFACE"}); };
    tree[source] = "";
    code += fmt::format("add_{}({} {} {})\n", kind.empty() ? "executable" : "library", name, kind, source);
    code +=
        fmt::format("target_compile_definitions({0} {1} OF_{0} $<$<COMPILE_LANGUAGE:CUDA>:GPU_{0}>)\n", name, scope());
    code += fmt::format("target_include_directories({0} {1} $<BUILD_INTERFACE:${{CMAKE_SOURCE_DIR}}/{0}>)\n", name,
                        scope());
    code += fmt::format(
        "target_compile_options({0} {1} $<IF:$<AND:$<BOOL:{2}>,$<NOT:$<CONFIG:Debug>>>,-DYES_{0},-DNO_{0}>)\n", name,
        scope(), choose.below(2));
    if (choose.below(6) == 0)
      code += fmt::format("target_compile_features({} {} cxx_std_{})\n", name, scope(), choose.among({"14", "17"}));
    for (int count = 0; count < 2; ++count)
      code += fmt::format(
          "set_property(TARGET {} PROPERTY {})\n", name,
          choose.among({"CUDA_SEPARABLE_COMPILATION ON", "CUDA_SEPARABLE_COMPILATION ON",
                        "CUDA_RESOLVE_DEVICE_SYMBOLS OFF", "CUDA_RESOLVE_DEVICE_SYMBOLS ON", "CUDA_STANDARD 14",
                        "CXX_STANDARD 11", "CUDA_ARCHITECTURES 80-real 86-virtual", "FOLDER any", "FOLDER any"}));
    for (size_t count = choose.below(3); count > 0 && !libraries.empty(); --count)
      code +=
          fmt::format("target_link_libraries({} {} {})\n", name, scope(), libraries[choose.below(libraries.size())]);
    if (!kind.empty())
      libraries.push_back(name);
  }
  tree["CMakeLists.txt"] = code;
  return tree;
}

/// The flags that matter, in one spelling. The default dialect is left out, as CMake names it only at times.
std::set<std::string> essenceOf(const Words &words) {
  std::set<std::string> flags;
  for (const TracedText &word : words) {
    const std::string flag =
        replaceAll(replaceAll(word, "--generate-code", TracedText("-gencode")), "gnu++", TracedText("c++")).str();
    for (const char *prefix : {"-D", "-I", "-std", "-gencode", "-rdc"})
      if (flag.starts_with(prefix) && !flag.ends_with("_EXPORTS") && flag != "-std=c++17")
        flags.insert(flag);
  }
  return flags;
}

void expectSameCommands(const Tree &tree) {
  const ReadProject project(readCMake, tree);
  const Path build = project.folder() / "real";
  ASSERT_TRUE(runCMake(project.folder(), {"-S", project.folder().root().str(), "-B", build.str(), "-GUnix Makefiles",
                                          "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"}));
  const Files files;
  std::map<std::string, std::set<std::string>> real;
  const llvm::json::Value database = llvm::cantFail(llvm::json::parse(files.text(build / "compile_commands.json")));
  for (const llvm::json::Value &entry : *database.getAsArray()) {
    const std::string name(Path(*entry.getAsObject()->getString("file")).stem());
    const Path folder = build / fmt::format("CMakeFiles/{}.dir", name);
    real[name] = essenceOf(splitShellWords(TracedText(entry.getAsObject()->getString("command")->str() + " " +
                                                      std::string(files.text(folder / "includes_CUDA.rsp")))));
    if (files.isFile(folder / "dlink.txt"))
      real[name].insert("device link");
  }
  std::map<std::string, std::set<std::string>> ours;
  for (const Command &command : project.reading.commands) {
    if (command.condition.isDefault() && holds(project.line(command), " -c "))
      ours[command.cmakeTarget->name] = essenceOf(command.words);
    else if (command.condition.isDefault() && holds(project.line(command), " -dlink "))
      ours[command.cmakeTarget->name].insert("device link");
  }
  ASSERT_EQ(real.size(), tree.size() - 1);
  for (const auto &[name, flags] : real)
    EXPECT_EQ(ours[name], flags) << name;
}

TEST_F(CMakeDifferential, RandomHostProject) { expectSameCommands(randomProject(1, false)); }

TEST_F(CMakeDifferential, DialectThatOverridesTheFlags) {
  if (!isInstalled("nvcc"))
    GTEST_SKIP() << "needs nvcc";
  std::string targets = "cmake_policy(SET CMP0128 ${policy})\n";
  size_t count = 0;
  for (const char *properties : {"FOLDER any", "CUDA_STANDARD 14", "CUDA_STANDARD 17", "CXX_STANDARD 17",
                                 "CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON", "CUDA_STANDARD 17 CUDA_EXTENSIONS OFF",
                                 "CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON"})
    targets += fmt::format("add_executable({0} main.cu)\nset_target_properties({0} PROPERTIES {1})\n",
                           "${policy}" + std::to_string(count++), properties);
  const ReadProject project(readCMake, {{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(p CXX CUDA)
set(CMAKE_CUDA_FLAGS -std=c++11)
foreach(policy OLD NEW)
  add_subdirectory(targets ${policy})
endforeach())"},
                                        {"targets/CMakeLists.txt", targets},
                                        {"targets/main.cu", ""}});
  const Path build = project.folder() / "real";
  ASSERT_TRUE(runCMake(project.folder(), {"-S", project.folder().root().str(), "-B", build.str(), "-GUnix Makefiles"}));
  const auto lastDialect = [](llvm::StringRef flags) { return flags.rsplit("-std=c++").second.take_front(2).str(); };
  for (const char *policy : {"OLD", "NEW"})
    for (size_t index = 0; index < count; ++index) {
      const std::string folder = fmt::format("{0}/CMakeFiles/{0}{1}.dir/", policy, index);
      EXPECT_EQ(lastDialect(project.lines("main.cu -o build/" + folder)),
                lastDialect(Files().text(build / folder / "flags.make")))
          << folder;
    }
}

TEST_F(CMakeDifferential, RandomCudaProject) {
  if (!isInstalled("nvcc"))
    GTEST_SKIP() << "needs nvcc";
  expectSameCommands(randomProject(2, true));
}

} // namespace
} // namespace culift
