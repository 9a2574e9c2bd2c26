#include "validate/reference_commands.h"

#include "text/shell_quoting.h"

#include <fmt/ranges.h>

namespace culift {
namespace {

std::string words(const Recipe::Flags &flags) {
  std::string text;
  for (const std::string &flag : flags)
    text += " " + shellQuoted(flag);
  return text;
}

} // namespace

std::string referenceObject(std::string_view name, std::string_view source) {
  return fmt::format("{}/{}.o", name, Path(source).stem());
}

std::string nvccOf(const Recipe &recipe) { return "nvcc" + words(recipe.common); }

std::string commandToBuild(const Row &program, std::string_view name, const Recipe &recipe, Path libraries) {
  const bool isShared = recipe.linking == Recipe::Linking::SharedLibrary;
  const std::string nvcc = nvccOf(recipe) + (isShared ? " -Xcompiler -fPIC" : "");
  std::vector<std::string> commands{fmt::format("mkdir {}", name)};
  const auto compile = [&](std::string_view source) {
    std::string object = referenceObject(name, source);
    commands.push_back(fmt::format("{}{} -dc {} -o {}", nvcc, words(recipe.architectures), source, object));
    return object;
  };

  std::string inputs;
  for (const std::string_view source : program.list("sources"))
    inputs += " " + compile(source);
  const std::string_view member = program["library"];
  if (!member.empty()) {
    const std::string object = compile(member);
    commands.push_back(fmt::format("ar rcs {}/libmember.a {}", name, object));
    inputs += fmt::format(" {}/libmember.a", name);
  }

  const std::string link = nvcc + words(recipe.linkArchitectures) + inputs + " -lcudadevrt";
  if (recipe.linking == Recipe::Linking::Nvcc && member.empty()) {
    commands.push_back(fmt::format("{} -o {}/program", link, name));
  } else {
    commands.push_back(fmt::format("{} -dlink -o {}/device_link.o", link, name));
    commands.push_back(
        fmt::format("${{CXX:-c++}} {0}/device_link.o{1}{2} -lcudadevrt -lcudart_static -ldl -lrt -lpthread {3} {0}/{4}",
                    name, inputs, libraries.empty() ? "" : " -L" + shellQuoted(libraries.str()),
                    isShared ? "-shared -o" : "-o", isShared ? "libprogram.so" : "program"));
  }
  // Even main() is in the library.
  if (isShared)
    commands.push_back(fmt::format("${{CXX:-c++}} -L{0} -lprogram '-Wl,-rpath,$ORIGIN' -o {0}/program", name));
  return fmt::to_string(fmt::join(commands, " &&\n  "));
}

} // namespace culift
