#include "builds/command/options.h"
#include "builds/shell/tools.h"
#include "knowledge/releases.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace culift::shell {

namespace {

ToolOutput line(std::string_view text) { return outputLines(Words{TracedText(text)}); }

std::string versionBanner(Version toolkit) {
  return fmt::format("nvcc: NVIDIA (R) Cuda compiler driver\nCopyright (c) 2005-2025 NVIDIA Corporation\n"
                     "Built on Wed_Jan_15_12:00:00_PST_2025\nCuda compilation tools, release {0}, V{0}.0{1}",
                     toolkit.str(),
                     toolkit.major >= 11 ? fmt::format("\nBuild cuda_{0}.r{0}/compiler.0_0", toolkit.str()) : "");
}

ToolOutput listArchitectures(Version toolkit, std::string_view format) {
  Words names;
  for (const int number : architecturesBuiltBy(toolkit))
    names.emplace_back(fmt::format(fmt::runtime(format), number));
  return outputLines(names);
}

/// Only the names of architectures, for which build files search the help.
std::string helpText(Version toolkit) {
  return listArchitectures(toolkit, "'compute_{}',").text.str() + listArchitectures(toolkit, "'sm_{}',").text.str();
}

bool asksForMissingArchitecture(Version toolkit, std::span<const Option> options) {
  for (CodeRequest &request : codeRequestsOf(options)) {
    if (request.arch)
      request.code.push_back(*request.arch);
    for (const ArchitectureName &name : request.code)
      if (const Architecture *known = findArchitecture(name.number, name.suffix); known && !known->isBuiltBy(toolkit))
        return true;
  }
  return false;
}

ToolResult nvcc(const ToolCall &call) {
  const Version toolkit = call.context.settings.to;
  const std::vector<Option> options = parseOptions(OptionSyntax::Nvcc, call.arguments, 0);
  for (const Option &option : options) {
    if (option.name == "version")
      return line(versionBanner(toolkit));
    if (option.name == "list-gpu-code" || option.name == "list-gpu-arch")
      return listArchitectures(toolkit, option.name == "list-gpu-code" ? "sm_{}" : "compute_{}");
    if (option.name == "help")
      return ToolOutput{TracedText(helpText(toolkit)) + TracedText::unknown(call.arguments[0].origin())};
  }
  if (asksForMissingArchitecture(toolkit, options))
    return ToolOutput{TracedText::unknown(join(call.arguments).origin()), 1};
  return std::nullopt;
}

ToolResult which(const ToolCall &call) {
  const std::optional<ToolOptions> options = ToolOptions::parse(call.arguments, "PVapv");
  if (!options || options->operands.size() != 1)
    return std::nullopt;
  const TracedText &program = options->operands[0];
  TracedText path = program;
  if (program.str().find('/') == std::string::npos) {
    const bool isUsual =
        llvm::is_contained<std::string_view>({"cc", "c++", "gcc", "g++", "ar", "ld", "make"}, program.str());
    if (isUsual || (program.str() != "nvcc" && !program.str().ends_with("-config") && findTool(program.str())))
      return line("/usr/bin/" + program.str());
    path = TracedText(fmt::format("{}/bin/{}", kToolkitFolder, program.str()));
  }
  const Presence presence = presenceOf(call.context, call.directory / path.str());
  if (presence == Presence::Unknown)
    return std::nullopt;
  if (presence != Presence::File)
    return ToolOutput{{}, 1};
  const bool isSentence = call.name == "type" && options->values.empty();
  return outputLines(Words{isSentence ? TracedText(program.str() + " is ") + path : path});
}

ToolResult uname(const ToolCall &call) {
  const std::string flags = join(call.arguments).str();
  if (call.name == "arch" || flags == "-m" || flags == "-p" || flags == "-i" || flags == "--machine")
    return line("x86_64");
  if (flags.empty() || flags == "-s" || flags == "--kernel-name")
    return line("Linux");
  if (flags == "-o" || flags == "-a" || flags == "-sm")
    return line(flags == "-o"   ? "GNU/Linux"
                : flags == "-a" ? "Linux host 6.1.0 #1 SMP x86_64 GNU/Linux"
                                : "Linux x86_64");
  return std::nullopt;
}

ToolResult getconf(const ToolCall &call) {
  return join(call.arguments).str() == "LONG_BIT" ? ToolResult(line("64")) : std::nullopt;
}

/// Any count will do: it decides how fast a build runs, not what it builds.
ToolResult nproc(const ToolCall &) { return line("1"); }

/// The flags of a package are unknown, but they bring no object and no option of nvcc's own, and no library of the
/// toolkit's unless the package is named for it.
ToolResult pkgConfig(const ToolCall &call) {
  const bool isOfToolkit = llvm::StringRef(join(call.arguments).str()).contains("cuda");
  Words flags;
  for (const TracedText &argument : call.arguments) {
    const std::string &option = argument.str();
    if (option.starts_with("--cflags") || option == "--cxxflags" || option == "--cppflags" || option == "--includes" ||
        option.starts_with("--showme:compile"))
      flags.push_back(TracedText("-I") + TracedText::unknown(argument.origin()));
    else if (option.starts_with("--libs") || option == "--ldflags" || option == "--glibs" ||
             option.starts_with("--showme:link"))
      flags.push_back(TracedText(isOfToolkit ? "-l" : "-L") + TracedText::unknown(argument.origin()));
  }
  return flags.empty() ? std::nullopt : ToolResult(outputLines(Words{join(flags)}));
}

} // namespace

ToolTable machineTools() {
  return {{"arch", uname},      {"command", which},    {"getconf", getconf}, {"hash", which}, {"mpic++", pkgConfig},
          {"mpicc", pkgConfig}, {"mpicxx", pkgConfig}, {"nproc", nproc},     {"nvcc", nvcc},  {"pkg-config", pkgConfig},
          {"type", which},      {"uname", uname},      {"which", which}};
}

} // namespace culift::shell
